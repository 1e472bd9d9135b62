/* A mixer serves a zone's blocks of up to 1K from mixed segments, rounded to granules and not to
 * classes. It takes from a stash of the freed blocks of that length, or else bumps a frontier
 * through a hole. Both are "at hand", as in a tray: charged for, but not live. The caller holds the
 * zone's lock. */
#ifndef OCT_MIXER_H
#define OCT_MIXER_H

#include "mixed.h"

/* Those that are live or stashed. */
static inline size_t mixer_blocks(const struct mixer *mixer)
{
    return mixer->earlier_blocks + (size_t)(mixer->frontier % FRONTIER_STEP);
}

/* Takes the block at the frontier, or returns false. */
ALWAYS_INLINE bool mixer_bump(struct mixer *mixer, size_t length, void **block)
{
    uint64_t frontier = mixer->frontier, next = frontier + length * FRONTIER_STEP + 1;

    if (UNLIKELY(next > mixer->frontier_end))
        return false;
    mixer->frontier = next;

    uintptr_t granule = (uintptr_t)(frontier / FRONTIER_STEP);
    *(uint8_t *)(mixer->lengths_origin + granule) = (uint8_t)length;
    *block = (void *)(granule * GRANULE);
    return true;
}

/* Takes a block that is at hand, or returns false. Filling a zone is so quick that it would feel a
 * jump, and churn is not. */
ALWAYS_INLINE bool mixer_take(struct mixer *mixer, size_t length, void **block)
{
    struct stashed *top = mixer->tops[length];

    if (LIKELY(top == mixer->stashes[length]))
        return mixer_bump(mixer, length, block);
    mixer->tops[length] = --top;
    *block = top->block;
    *top->length = (uint8_t)length;
    return true;
}

/* Frees a live block of a mixed segment, or returns false. The table is that of `address`. No block
 * has the length 0, so that stash has no places. */
ALWAYS_INLINE bool mixer_stash(struct length_table *table, void *address)
{
    struct mixer *mixer = own_owner_in(table, address);

    if (UNLIKELY(!mixer))
        return false;

    uint8_t *entry = length_in(table, address);
    size_t length = *entry;
    struct stashed *top = mixer->tops[length];
    if (UNLIKELY(top == mixer->ends[length]))
        return false;
    *top = (struct stashed){address, entry};
    mixer->tops[length] = top + 1;
    *entry = 0;
    return true;
}

/* NULL if there is no memory. The zone has a body, and no limit. */
char *oct_mixer_alloc(oct_zone *zone, size_t length);

/* Takes a block within the window, or returns NULL. The segment has a live block. */
char *oct_mixer_take_in(struct span *segment, struct window window, size_t length);

void oct_mixer_free(const struct block *block);

/* Makes holes of all that is at hand. The zone has a body. */
void oct_mixer_settle(oct_zone *zone);

size_t oct_mixer_bytes_at_hand(const struct mixer *mixer);
size_t oct_mixer_live_blocks(const struct mixer *mixer);

/* Passes a settled mixer's bins and counts to another, which owns its segments now. */
void oct_mixer_absorb(struct mixer *mixer, struct mixer *heir);

/* Forgets everything; the segments have gone. */
void oct_mixer_clear(struct mixer *mixer);

#endif
