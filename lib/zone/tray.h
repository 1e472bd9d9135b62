/* A zone's small blocks of one class. Between the bin of segments and the program lie two short
 * cuts, which spare the bin's lists and the zone's accounts: a stash of the blocks freed last, and
 * a claim on one word of a bitmap. Their blocks are "at hand": free in the bitmaps, which therefore
 * stay exact, but in use as far as the bin and the zone's charge go. The caller holds the zone's
 * lock. */
#ifndef OCT_TRAY_H
#define OCT_TRAY_H

#include "zone.h"

#define PREFETCH_BLOCKS 4

/* Takes a block that is at hand, or returns false. In an exact zone, the caller fills in its note.
 */
ALWAYS_INLINE bool tray_take(struct tray *tray, size_t shift, struct slots *taken)
{
    if (tray->top != tray->stash) {
        *taken = *--tray->top;
    } else {
        struct slots *claim = &tray->claim;

        if (UNLIKELY(claim->mask == 0))
            return false;

        size_t index = lowest_bit(claim->mask);
        *taken =
            (struct slots){claim->block + (index << shift), claim->word, claim->mask & -claim->mask,
                           (struct note *)((uintptr_t)claim->note + index * sizeof(struct note))};
        claim->mask ^= taken->mask;
        /* The next lock waits for the program's write to its block, which had best not miss. */
        __builtin_prefetch(taken->block + ((size_t)PREFETCH_BLOCKS << shift), 1);
    }
    *taken->word ^= taken->mask;
    return true;
}

/* Describes the live block that starts at `address`, or returns false. The map gives `segment` for
 * that address. */
ALWAYS_INLINE bool segment_slot(struct span *segment, const void *address, bool exact,
                                struct slots *slot)
{
    size_t index = block_number((const void *)distance(segment->start, address), segment->shift);

    if (UNLIKELY(index >= MOST_BLOCKS))
        return false;
    *slot = (struct slots){(char *)address, &segment->free_bits[index / WORD_BITS], bit_mask(index),
                           exact ? &segment->notes[index] : NULL};
    return LIKELY((*slot->word & slot->mask) == 0);
}

/* Frees a live block, or returns false if that takes oct_tray_give. */
ALWAYS_INLINE bool tray_stash(struct tray *tray, struct slots slot, bool exact)
{
    struct slots *top = tray->top;

    if (UNLIKELY(top == tray->stash_end))
        return false;
    *slot.word |= slot.mask;
    top->block = slot.block;
    top->word = slot.word;
    top->mask = slot.mask;
    if (exact)
        top->note = slot.note;
    tray->top = top + 1;
    return true;
}

/* NULL if there is no room. The zone has a body. */
char *oct_tray_alloc(oct_zone *zone, unsigned shift, const struct request *request);

/* As oct_slab_take_in, for a segment that has a live block. */
char *oct_tray_take_in(struct span *segment, struct window window, const struct request *request);

void oct_tray_give(struct span *segment, void *block);

/* Releases an empty segment. Its tray has nothing at hand. */
void oct_tray_release(struct span *segment);

/* Returns all blocks at hand to the bins, and releases the empty segments. The zone has a body. */
void oct_tray_settle_all(oct_zone *zone);

/* The zone's segments of one class, and the blocks in them that are live. */
struct bin oct_tray_totals(const oct_zone *zone, unsigned shift);

size_t oct_tray_bytes_at_hand(const oct_zone *zone);
size_t oct_tray_live_blocks(const oct_zone *zone);

/* Frees the stashes' own memory, and forgets what was at hand. */
void oct_tray_drop_stashes(oct_zone *zone);

/* The same, and forgets the segments too. */
void oct_tray_clear_all(oct_zone *zone);

#endif
