/* What malloc_debug and malloc_error ask of each zone call. */
#ifndef DEBUG_H
#define DEBUG_H

#include <stdatomic.h>
#include <stdbool.h>

#pragma GCC visibility push(hidden)

extern atomic_int oct_debug_watching;

/* While this holds, calls go between oct_debug_enter and either of the two after it. */
static inline bool debug_is_watching(void)
{
    return __builtin_expect(atomic_load_explicit(&oct_debug_watching, memory_order_relaxed), 0);
}

void oct_debug_enter(void);
void oct_debug_leave(void);
/* Returns `block`, the result of an allocation. */
void *oct_debug_allocated(void *block);

/* Whether blocks are to be zeroed as they are freed. */
bool oct_debug_zeroes(void);

void oct_debug_bad_zone(const void *zone, const char *message);

#pragma GCC visibility pop

#endif
