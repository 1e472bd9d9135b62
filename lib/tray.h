/* A zone's small blocks of one class: a rack of segments, and a stash of the blocks freed last.
 * Churn goes through the stash, and so spares the rack's lists and counts. A stashed block is free
 * in its segment's bitmap, which therefore stays exact; but for all else in the rack it is in use,
 * and the rack is taken from only while the stash is empty. The caller holds the zone's lock. */
#ifndef OCT_TRAY_H
#define OCT_TRAY_H

#include "zone.h"

/* A tray may keep this many segments with no live block, so that churn does not take and return one
 * at every step. */
#define SLACK_SEGMENTS 8

#define PREFETCH_BLOCKS 4

ALWAYS_INLINE bool tray_has_block(const struct tray *tray)
{
    return tray->stashed > 0 || tray->rack.open;
}

/* The tray has a block, and the zone's limit admits it. `noted` is NULL unless the zone is exact.
 */
ALWAYS_INLINE char *tray_take(oct_zone *zone, struct tray *tray, unsigned shift,
                              const struct request *noted)
{
    struct span *segment;
    size_t index;
    char *block;

    if (tray->stashed > 0) {
        const struct stashed *top = &tray->stash[--tray->stashed];

        segment = top->segment;
        block = top->block;
        index = block_index(block, shift);
        bit_clear(segment->free_bits, index);
    } else {
        segment = span_of_link(tray->rack.open);
        index = segment_take(&tray->rack, segment);
        block = segment->start + (index << shift);
        /* The next lock waits for the program's write to this block: that had best not miss. */
        __builtin_prefetch(block + (PREFETCH_BLOCKS << shift), 1);
    }
    if (noted)
        segment->notes[index] = note_for(noted, class_size(shift));
    zone->live_bytes += class_size(shift);
    return block;
}

/* Frees a live block, or returns false if that takes oct_tray_give. */
ALWAYS_INLINE bool tray_stash(struct span *segment, void *block)
{
    oct_zone *zone = segment->zone;
    unsigned shift = segment->shift;
    struct tray *tray = zone_tray(zone, shift, segment->movable);
    size_t stashed = tray->stashed;

    if (UNLIKELY(stashed == tray->stash_size) ||
        UNLIKELY(stashed + 1 == tray->rack.used && tray->rack.segments > SLACK_SEGMENTS))
        return false;
    tray->stash[stashed] = (struct stashed){block, segment};
    tray->stashed = (uint32_t)(stashed + 1);
    bit_set(segment->free_bits, block_index(block, shift));
    zone_refund(zone, class_size(shift));
    return true;
}

/* Whether `address`, which lies in the segment, is the start of a live block. */
ALWAYS_INLINE bool segment_has_live(const struct span *segment, const void *address)
{
    return offset_in(address, class_size(segment->shift)) == 0 &&
           !segment_is_free(segment, block_index(address, segment->shift));
}

/* Opens a segment if need be. NULL if there is no room. The zone has a body. */
char *oct_tray_alloc(oct_zone *zone, unsigned shift, const struct request *request);

/* Takes a free block between two indexes of a segment that has a live one, or returns NULL. */
char *oct_tray_take_between(struct span *segment, size_t from, size_t to,
                            const struct request *request);

void oct_tray_give(struct span *segment, void *block);

/* Releases an empty segment. The stash is empty. */
void oct_tray_release(struct span *segment);

/* Empties all of a zone's stashes, and releases its empty segments. */
void oct_tray_settle_all(oct_zone *zone);

/* Frees the stashes' own memory. They are empty. */
void oct_tray_drop_stashes(oct_zone *zone);

/* Frees the stashes' own memory, and forgets all that the trays held. */
void oct_tray_clear_all(oct_zone *zone);

#endif
