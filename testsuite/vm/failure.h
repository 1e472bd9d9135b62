/* How a run ends when it ends badly. */
#ifndef FAILURE_H
#define FAILURE_H

#include <stdint.h>

enum {
    EXIT_FAULT = 1,  /* the allocator failed a check or an expectation */
    EXIT_TROUBLE = 2 /* a mistake in the script or the command line, or a system error */
};

/* Where the machine is. Line 0 is the clearing up after the script. */
extern struct place {
    const char *script;
    uint64_t line;
} place;

/* If set, gets the format of the message that ends the run, which tells one fault from another. */
extern const char **cause_of_failure;

/* Prints the place and the message, and exits at once: the heap may be in ruins. */
__attribute__((format(printf, 2, 3))) _Noreturn void fail(int status, const char *format, ...);

#endif
