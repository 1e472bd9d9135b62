/* The search for leaks. */
#ifndef OCT_CHECK_LEAKS_H
#define OCT_CHECK_LEAKS_H

#include "os/options.h"

/* Prints the blocks that nothing points to, or all live ones, and returns their number. */
size_t oct_leaks_print(bool all);

void oct_leaks_wipe_stack(void);

/* Copies of a block's address that our calls have left on the stack would hide its leak. */
static inline void leaks_forget_stack(void)
{
    if (load_relaxed(oct_options.leaks) == LEAKS_UNREACHABLE)
        oct_leaks_wipe_stack();
}

#endif
