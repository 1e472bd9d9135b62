/* How much memory the process holds, and giving the excess back during free. A pool keeps an
 * allowance of dirty runs, which grows when what it gave back is soon wanted again and decays when
 * unused. The caller holds the pool's lock. */
#ifndef OCT_RESIDENT_H
#define OCT_RESIDENT_H

#include "run.h"

/* Every pool may keep this much, however many there are. */
#define LEAST_ALLOWANCE MIB

size_t oct_resident_bytes(void);
size_t oct_resident_peak(void);

/* Whether the limit option allows `size` more bytes. */
bool oct_resident_allows(size_t size);

void oct_resident_add(size_t size);
void oct_resident_subtract(size_t size);

/* Accounts for clean memory that the pool hands out. */
void oct_resident_take(struct pool *pool, size_t size);

/* Call after the pool has handed out any memory. */
static inline void resident_note_use(struct pool *pool)
{
    pool->retention.least_idle = min_size(pool->retention.least_idle, pool_idle(pool));
}

/* Accounts for the end of a pool. */
void oct_resident_forget(struct pool *pool);

/* Call on keeping memory beside the pool, with no review: a later round will let its bonus decay.
 */
void oct_resident_watch_bonus(const struct pool *pool);

/* How much more the pool could keep idle without giving any back, even if it had nothing in use. */
size_t oct_resident_room(const struct pool *pool);

/* Lets the pool's bonus decay, and gives back what is over its allowance. */
void oct_resident_review(struct pool *pool);

/* Call after spans have gone back to the pool. Returns whether it gave memory back. */
static inline bool resident_relax(struct pool *pool)
{
    size_t idle = pool_idle(pool);

    if (idle > LEAST_ALLOWANCE)
        oct_resident_review(pool);
    return pool_idle(pool) < idle;
}

extern INTERNAL atomic_uint oct_resident_bonus_is_held;
bool oct_resident_begin_round(void);

/* Whether the caller is to relax every pool now, so that the bonus decays in those that nobody uses
 * any more. Needs no lock. */
static inline bool resident_round_is_due(void)
{
    return load_relaxed(oct_resident_bonus_is_held) && oct_resident_begin_round();
}

/* Call before a pool maps more: unmaps clean runs, if it has too many that did not serve. */
void oct_resident_shed(struct pool *pool);

/* Gives back all but `keep` bytes of the dirty runs, with their descriptors' pages, and unmaps the
 * longer clean runs. */
void oct_resident_trim(struct pool *pool, size_t keep);

#endif
