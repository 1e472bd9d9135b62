/* Purging, and calling back into the program. All of these need the lock, and let go of it during
 * a callback; after that, any handle may be gone and any zone in a buffer may have ended. */
#ifndef OCTM_PURGE_H
#define OCTM_PURGE_H

#include "owner.h"
#include "scramble.h"

/* Brackets a callback. */
static inline const void *step_out(void)
{
    const void *caller = octm_thread.caller;
    unlock();
    return caller;
}

static inline void step_in(const void *caller)
{
    enter(caller);
}

/* Tells the purge procedure and the owner, and empties the handle. Returns false if it is spared.
 */
bool octm_purge(struct handle handle);

/* Purges until `is_done`, which is asked only while `needed` bytes are free. Returns its answer. */
bool octm_purge_until(struct heap *heap, size_t needed, bool (*is_done)(void *), void *context);
void octm_purge_all(struct heap *heap);

/* Whether the handle's purge procedure is running, other than as this call's caller. The block must
 * then stay whole. No call waits for the procedure, which may want a lock that the caller holds. */
bool octm_is_purging_elsewhere(const struct master *master);

/* Replaces the public state bits in `mask` with `bits`. */
static inline void change_state(struct handle handle, unsigned mask, unsigned bits)
{
    set_state(handle, (handle.master->state & ~mask) | bits);
    /* The purge procedure itself has no veto. */
    if (UNLIKELY(handle.master->state & PURGING) && !is_purgeable(handle.master) &&
        octm_is_purging_elsewhere(handle.master))
        handle.master->state |= SPARED;
}

/* Does what mac_purge and mac_scramble ask. Every call that may purge or move ends with this, so
 * that they never change whether it succeeds. Neither handle is purged, and `placed`, which the
 * call has just made or moved, is not copied again. */
void octm_stir(struct master *placed, struct master *source);

static inline void stir(struct master *placed, struct master *source)
{
    if (UNLIKELY(is_stirring()))
        octm_stir(placed, source);
}

/* The same for a call that may move but not purge. */
static inline void scramble(void)
{
    if (UNLIKELY(*octm_scrambling))
        octm_scramble(NULL);
}

#endif
