/* The end of a checked process, with each libc. */
#include "exit.h"

#include <stdio.h>
#include <stdlib.h>

#ifdef __GLIBC__

bool oct_os_after_destructors(exit_function *function)
{
    return on_exit(function, NULL) == 0;
}

/* This does what exit would: it closes nothing, and waits for no thread. */
void oct_os_flush_output(void)
{
    fcloseall();
}

void oct_os_flush_all(void)
{
    fcloseall();
}

#else

bool oct_os_after_destructors(exit_function *function)
{
    (void)function;
    return false;
}

void oct_os_flush_output(void)
{
    fflush(stdout);
    fflush(stderr);
}

void oct_os_flush_all(void)
{
    oct_os_flush_output();
#if OCT_OS_WINDOWS
    _fcloseall(); /* which leaves out the standard streams */
#else
    if (ftrylockfile(stdin) == 0)
        fflush(NULL);
#endif
}

#endif
