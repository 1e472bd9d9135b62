/* What Octavo does and says as the process starts and exits. */
#ifndef OCT_PROCESS_H
#define OCT_PROCESS_H

void oct_process_starts(void);
void oct_process_exits(void);

#endif
