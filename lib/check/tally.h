/* Counting the errors that the program outlives, so that equal ones are printed once. The caller
 * holds the print lock. */
#ifndef OCT_CHECK_TALLY_H
#define OCT_CHECK_TALLY_H

#include "stack/stack.h"

enum verdict {
    VERDICT_NEW,
    VERDICT_REPEATED,
    VERDICT_SUPPRESSED
};

/* Errors are equal if their kinds and all their call stacks are. */
enum verdict oct_tally_error(const char *kind, const char *message, uint32_t history,
                             const struct stack_trace *caught);

/* Prints a summary if this process has had errors, and returns whether it has. */
bool oct_tally_print_summary(void);

#endif
