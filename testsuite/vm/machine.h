/* Runs a script, as settings.h says, and leaves its figures in the meter. */
#ifndef MACHINE_H
#define MACHINE_H

/* `name` is for messages. Returns only if all went well. */
void machine_run(int file, const char *name);

/* Frees all that the script left, and has the model check that nothing remains. */
void machine_clear_up(void);

#endif
