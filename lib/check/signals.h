/* Linux's handler of SIGSEGV and SIGBUS, which explains a fault and then lets it take its course.
 */
#ifndef OCT_CHECK_SIGNALS_H
#define OCT_CHECK_SIGNALS_H

#include "system.h"

#include <signal.h>

/* libc's sigaction. The shared library, which has its own, sets this. */
extern INTERNAL int (*oct_plain_sigaction)(int, const struct sigaction *, struct sigaction *);

static inline bool is_crash_signal(int number)
{
    return number == SIGSEGV || number == SIGBUS;
}

/* sigaction as the program sees it, with our handler left out. Rust installs its own only if it
 * finds none. */
int oct_crash_sigaction(int number, const struct sigaction *action, struct sigaction *earlier);

#endif
