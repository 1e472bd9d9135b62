/* What a mixer does when it has no block at hand, or no place for one. */
#include "mixer.h"

#include "account.h"
#include "stash.h"

/* A frontier serves every length, so short holes lie idle while it lasts. After they have given
 * many pieces, it gets only the least room, and then twice as much each time. */
#define MANY_PIECES  4
#define MOST_CAUTION 8
#define LARGEST_ROOM (LARGEST_MIXED << MOST_CAUTION)

_Static_assert(LARGEST_ROOM / GRANULE < FRONTIER_STEP, "a frontier's count cannot overflow");

void oct_mixer_free(const struct block *block)
{
    oct_zone *zone = block->zone;
    struct length_table *table = length_table_of(block->start);
    size_t length = block->footprint / GRANULE;

    if (mixer_stash(table, block->start) ||
        (oct_stash_widen(zone, length) && mixer_stash(table, block->start)))
        return;
    oct_stash_flush(zone);
    *length_in(table, block->start) = 0;
    oct_mixed_give_blocks(zone, &(struct stashed){.block = block->start}, 1, length);
}

static struct window beyond_frontier(const struct mixer *mixer)
{
    uintptr_t start = (uintptr_t)(mixer->frontier / FRONTIER_STEP) * GRANULE;

    return (struct window){(char *)start, (char *)(start + frontier_room(mixer))};
}

/* What is left of a hole is not worth a search, unless any block would fit. */
static void close_frontier(oct_zone *zone)
{
    struct mixer *mixer = &zone->body->mixer;
    struct window rest = beyond_frontier(mixer);

    zone_refund(zone, window_size(rest));
    mixer->earlier_blocks = mixer_blocks(mixer);
    mixer->frontier = mixer->frontier_end = 0;
    oct_mixed_give(rest, window_size(rest) >= LARGEST_MIXED);
}

/* Moves the frontier to a hole that has been taken, or if that is none to new segments. */
static bool move_frontier(oct_zone *zone, struct window hole)
{
    struct mixer *mixer = &zone->body->mixer;
    size_t room = LARGEST_ROOM >> mixer->caution;

    if (!hole.start)
        hole = oct_mixed_open(zone, clamp_size(room / SEGMENT_SIZE, 1, mixer->segments / 2 + 1));
    if (!hole.start)
        return false;
    room = min_size(room, window_size(hole));
    oct_mixed_give((struct window){hole.start + room, hole.end}, true);
    close_frontier(zone);

    uintptr_t granule = (uintptr_t)hole.start / GRANULE;
    mixer->frontier = granule * FRONTIER_STEP;
    mixer->frontier_end = (granule + room / GRANULE + 1) * FRONTIER_STEP - 1;
    mixer->lengths_origin = (uintptr_t)length_at(hole.start) - granule;
    mixer->caution = excess(mixer->caution, 1);
    zone->charge += room;
    return true;
}

/* Accounts for pieces that have been taken. Returns the first as a live block, and stashes the
 * others so that they come out in order. */
static char *enter(oct_zone *zone, char *const *pieces, size_t count, size_t length)
{
    struct mixer *mixer = &zone->body->mixer;

    for (size_t i = count - 1; i > 0; i--)
        *mixer->tops[length]++ = (struct stashed){pieces[i], length_at(pieces[i])};
    *length_at(pieces[0]) = (uint8_t)length;
    zone->charge += count * length * GRANULE;
    mixer->earlier_blocks += count;
    return pieces[0];
}

/* How many pieces an empty stash and the caller can take. Its places grow as holes prove useful. */
static size_t pieces_wanted(oct_zone *zone, size_t length)
{
    const struct mixer *mixer = &zone->body->mixer;

    if (mixer->bins_in_use >> (length - 1) != 0 && stash_places(mixer, length) < MOST_PIECES)
        oct_stash_widen(zone, length);
    return min_size(stash_places(mixer, length) + 1, MOST_PIECES);
}

char *oct_mixer_alloc(oct_zone *zone, size_t length)
{
    struct mixer *mixer = &zone->body->mixer;
    struct haul haul;
    void *block;

    while (!mixer_take(mixer, length, &block)) {
        oct_mixed_reuse(mixer, length, pieces_wanted(zone, length), &haul);
        if (haul.count >= MANY_PIECES)
            mixer->caution = MOST_CAUTION;
        if (haul.count > 0) {
            oct_stash_note_reuse(zone, haul.count * length * GRANULE);
            return enter(zone, haul.pieces, haul.count, length);
        }
        if (!haul.hole.start && oct_stash_is_excessive(zone))
            oct_stash_flush(zone);
        else if (!move_frontier(zone, haul.hole))
            return NULL;
    }
    return block;
}

char *oct_mixer_take_in(struct span *segment, struct window window, size_t length)
{
    oct_zone *zone = segment->zone;
    struct mixer *mixer = &zone->body->mixer;
    void *bumped;

    if (!zone_admits(zone, length * GRANULE))
        return NULL;

    struct window ahead = beyond_frontier(mixer);
    if (distance(window.start, ahead.start) <= window_size(window) - length * GRANULE &&
        mixer_bump(mixer, length, &bumped))
        return bumped;

    char *block = oct_mixed_take_in(segment, window, length);
    if (!block) {
        if (distance(window.start, ahead.end) <= window_size(window))
            close_frontier(zone);
        oct_stash_flush_in(zone, window);
        block = oct_mixed_take_in(segment, window, length);
    }
    return block ? enter(zone, &block, 1, length) : NULL;
}

void oct_mixer_settle(oct_zone *zone)
{
    close_frontier(zone);
    oct_stash_flush(zone);
}

size_t oct_mixer_bytes_at_hand(const struct mixer *mixer)
{
    return oct_stash_totals(mixer).bytes + frontier_room(mixer);
}

size_t oct_mixer_live_blocks(const struct mixer *mixer)
{
    return mixer_blocks(mixer) - oct_stash_totals(mixer).blocks;
}

void oct_mixer_absorb(struct mixer *mixer, struct mixer *heir)
{
    for (size_t bin = 0; bin < LONGEST_MIXED; bin++)
        list_move_all(&heir->bins[bin], &mixer->bins[bin]);
    heir->bins_in_use |= mixer->bins_in_use;
    heir->segments += mixer->segments;
    heir->earlier_blocks += mixer_blocks(mixer);
    oct_mixer_clear(mixer);
}

void oct_mixer_clear(struct mixer *mixer)
{
    oct_stash_drop(mixer);
    *mixer = (struct mixer){0};
}
