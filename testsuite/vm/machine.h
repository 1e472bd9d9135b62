/* Runs a script, as settings.h says, and leaves its figures in the meter. A line goes through the
 * reader, the parser, this machine, the planner and the executor, to one of the interfaces in
 * api.h. */
#ifndef MACHINE_H
#define MACHINE_H

/* `name` is for messages. Returns only if all went well. */
void machine_run(int file, const char *name);

/* Frees all that the script left, and has the model check that nothing remains. */
void machine_clear_up(void);

#endif
