/* Holding the other threads in a signal handler, with their registers on their stacks. One that
 * blocks the signal goes on running. */
#ifndef OCT_CHECK_PAUSE_H
#define OCT_CHECK_PAUSE_H

void oct_pause_threads(void);
void oct_resume_threads(void);

#endif
