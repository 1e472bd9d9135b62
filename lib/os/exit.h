/* What the checking build asks of libc as the process exits. */
#ifndef OCT_EXIT_H
#define OCT_EXIT_H

#include "base/base.h"

/* For a destructor: has `function` called with the exit status after all other destructors. Returns
 * false if libc cannot do that. */
typedef void exit_function(int status, void *unused);
bool oct_os_after_destructors(exit_function *function);

/* Neither abort nor _exit flushes the program's output, and fflush(NULL) would wait for a thread
 * that is reading standard input. The first flushes standard output and error at least. The second
 * flushes files too, and must be followed by _exit. */
void oct_os_flush_output(void);
void oct_os_flush_all(void);

#endif
