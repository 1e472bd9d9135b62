/* The budget of a mixer's stashes. Stashed blocks are the quickest to use again, but they serve
 * only their own length, and keep their segments from going back to the pool. */
#include "stash.h"

#include "core/meta.h"
#include "mixer.h"

#include <string.h>

/* How many segments a zone may keep for nothing but its stashes; a bonus leads to the second. */
#define LEAST_SLACK 32
#define MOST_SLACK  128

/* Full stashes may come to the zone's size plus the first, up to the second plus a bonus. */
#define LEAST_STASHED MIB
#define MOST_STASHED  (4 * MIB)

#define MOST_SEARCHED 256 /* more blocks than this are flushed, so as not to be searched again */

static size_t slack(const struct mixer *mixer)
{
    return min_size(LEAST_SLACK + mixer->bonus / SEGMENT_SIZE, MOST_SLACK);
}

/* The fast paths count nothing, so the places are what is limited: were they all full, there would
 * still be a live block for each segment. */
static bool can_afford(const oct_zone *zone, size_t places, size_t bytes)
{
    const struct mixer *mixer = &zone->body->mixer;

    return mixer->segments <= slack(mixer) ||
           (places + mixer->segments <= mixer_blocks(mixer) + slack(mixer) &&
            bytes <= min_size(LEAST_STASHED + zone->charge, MOST_STASHED + mixer->bonus));
}

bool oct_stash_widen(oct_zone *zone, size_t length)
{
    struct mixer *mixer = &zone->body->mixer;
    struct stashed *stash = mixer->stashes[length];
    size_t count = stash_count(mixer, length), places = stash_places(mixer, length);
    size_t more = places / 4 + 4;
    size_t bytes = mixer->all_bytes + more * (length * GRANULE + sizeof *stash);

    if (!can_afford(zone, mixer->all_places + more, bytes))
        return false;
    if (!stash || (places + more) * sizeof *stash > rounded_size(places * sizeof *stash)) {
        if (!(stash = oct_meta_alloc((places + more) * sizeof *stash)))
            return false;
        if (count > 0)
            memcpy(stash, mixer->stashes[length], count * sizeof *stash);
        oct_meta_free(mixer->stashes[length]);
    }
    mixer->stashes[length] = stash;
    mixer->tops[length] = stash + count;
    mixer->ends[length] = stash + places + more;
    mixer->all_places += more;
    mixer->all_bytes = bytes;
    mixer->stashes_in_use |= bit_mask(length - 1);
    return true;
}

void oct_stash_note_reuse(oct_zone *zone, size_t bytes)
{
    struct mixer *mixer = &zone->body->mixer;

    mixer->bonus = min_size(mixer->bonus + 2 * bytes, zone->charge);
}

bool oct_stash_is_excessive(const oct_zone *zone)
{
    const struct mixer *mixer = &zone->body->mixer;

    return oct_stash_totals(mixer).bytes > slack(mixer) * SEGMENT_SIZE + zone->charge / 4;
}

/* Takes the shortest length out of a set, which is not empty. */
static size_t next_length(uint64_t *set)
{
    size_t length = lowest_bit(*set) + 1;

    *set &= *set - 1;
    return length;
}

void oct_stash_drop(struct mixer *mixer)
{
    while (mixer->stashes_in_use != 0) {
        size_t length = next_length(&mixer->stashes_in_use);

        oct_meta_free(mixer->stashes[length]);
        mixer->stashes[length] = mixer->tops[length] = mixer->ends[length] = NULL;
    }
    mixer->all_places = mixer->all_bytes = 0;
}

/* A flush that releases segments was worth making, and takes away from the bonus. */
void oct_stash_flush(oct_zone *zone)
{
    struct mixer *mixer = &zone->body->mixer;
    size_t segments = mixer->segments;

    for (uint64_t left = mixer->stashes_in_use; left != 0;) {
        size_t length = next_length(&left);

        oct_mixed_give_blocks(zone, mixer->stashes[length], stash_count(mixer, length), length);
    }
    oct_stash_drop(mixer);
    mixer->bonus = excess(mixer->bonus, 2 * (segments - mixer->segments) * SEGMENT_SIZE);
}

void oct_stash_flush_in(oct_zone *zone, struct window window)
{
    struct mixer *mixer = &zone->body->mixer;

    if (oct_stash_totals(mixer).blocks > MOST_SEARCHED)
        oct_stash_flush(zone);
    for (uint64_t left = mixer->stashes_in_use; left != 0;) {
        size_t length = next_length(&left), size = length * GRANULE;

        for (struct stashed *entry = mixer->tops[length]; entry != mixer->stashes[length];) {
            if (distance(window.start, (--entry)->block + size - 1) <
                window_size(window) + size - 1) {
                oct_mixed_give_blocks(zone, entry, 1, length);
                *entry = *--mixer->tops[length];
            }
        }
    }
}

struct stash_totals oct_stash_totals(const struct mixer *mixer)
{
    struct stash_totals totals = {0};

    for (uint64_t left = mixer->stashes_in_use; left != 0;) {
        size_t length = next_length(&left);

        totals.blocks += stash_count(mixer, length);
        totals.bytes += stash_count(mixer, length) * length * GRANULE;
    }
    return totals;
}
