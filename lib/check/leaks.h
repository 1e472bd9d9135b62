/* The search for leaks. */
#ifndef OCT_CHECK_LEAKS_H
#define OCT_CHECK_LEAKS_H

#include "os/options.h"

/* Prints the blocks that a `mode` of the leaks option asks for, and returns their number: SIZE_MAX,
 * after a report, if the search cannot run. With `left_paused`, which is for the end of the
 * process, the other threads are not resumed, and it tells whether any is paused. */
size_t oct_leaks_print(size_t mode, bool *left_paused);

void oct_leaks_wipe_stack(void);

/* Copies of a block's address that our calls have left on the stack would hide its leak. */
static inline void leaks_forget_stack(void)
{
    if (OCT_HAS_LEAK_SEARCH && load_relaxed(oct_options.leaks) == LEAKS_UNREACHABLE)
        oct_leaks_wipe_stack();
}

#endif
