/* A mixer's stashes: how large they may grow, and when they turn into holes. The caller holds the
 * zone's lock, and the zone has a body. */
#ifndef OCT_STASH_H
#define OCT_STASH_H

#include "mixed.h"

static inline size_t stash_count(const struct mixer *mixer, size_t length)
{
    return distance(mixer->stashes[length], mixer->tops[length]) / sizeof(struct stashed);
}

static inline size_t stash_places(const struct mixer *mixer, size_t length)
{
    return distance(mixer->stashes[length], mixer->ends[length]) / sizeof(struct stashed);
}

/* Adds places to one stash, if the zone can afford them. */
bool oct_stash_widen(oct_zone *zone, size_t length);

/* Tells that short holes have been used again, so stashes had better have kept them. */
void oct_stash_note_reuse(oct_zone *zone, size_t bytes);

/* Whether the stashes hold so much that the zone should flush them rather than grow. */
bool oct_stash_is_excessive(const oct_zone *zone);

/* Both leave no stash. The first makes holes of the blocks, and the second forgets them. */
void oct_stash_flush(oct_zone *zone);
void oct_stash_drop(struct mixer *mixer);

/* Makes holes of at least those blocks that reach into the window. */
void oct_stash_flush_in(oct_zone *zone, struct window window);

struct stash_totals {
    size_t blocks, bytes;
};

struct stash_totals oct_stash_totals(const struct mixer *mixer);

#endif
