/* Serial numbers, and the options that go by them. A thread takes numbers in batches, so that
 * threads seldom share a write. */
#ifndef OCT_CHECK_SERIAL_H
#define OCT_CHECK_SERIAL_H

#include "checked.h"

struct batch {
    size_t next, end;
    uint32_t epoch;      /* the history that blocks with these numbers start from */
    uint32_t generation; /* 0 while an option needs a look at every call */
};

extern INTERNAL OCT_THREAD_LOCAL struct batch oct_batches;
#define oct_batch OCT_OWN(oct_batches)

/* Changes when batches must be given up. Always odd. */
extern INTERNAL _Atomic uint32_t oct_generation;

/* What libc allocates for Octavo's own start-up has the number 0 and no history. */
extern INTERNAL bool oct_is_starting;

static inline bool batch_has_fast_number(void)
{
    return oct_batch.generation == load_relaxed(oct_generation) && oct_batch.next != oct_batch.end;
}

/* Makes every thread's next allocation a slow one, with a new batch. */
static inline void batches_expire(void)
{
    atomic_fetch_add(&oct_generation, 2);
}

/* What a new block's shadow record starts with. */
struct origin {
    size_t serial;
    uint32_t history;
};

/* Numbers an allocation, and stops or checks the heap if an option says so. Returns false if it is
 * to fail. Hold no lock. */
bool oct_serial_take(struct origin *origin, struct call call);

/* Makes all threads take new batches, from the number returned on. */
size_t oct_serial_mark(void);
void oct_serial_set(size_t serial);

#endif
