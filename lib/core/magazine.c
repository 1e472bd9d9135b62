/* A magazine's storage, and searches of it. */
#include "magazine.h"

#include "meta.h"

#include <stdlib.h>
#include <string.h>

#define LARGEST_NODE      512 /* larger blocks are mostly buffers, which are freed unread */
#define TREND_SAMPLES     8
#define TREND_SPREAD      8  /* a trend may skip this many blocks for each that it frees */
#define PREFETCH_DISTANCE 48 /* blocks: batch-same-l, documents-l */

static size_t bytes_needed(size_t limit)
{
    return sizeof(struct magazine_head) + limit * sizeof(void *);
}

static size_t storage_size(size_t limit)
{
    return limit > 0 ? rounded_size(bytes_needed(limit)) : 0;
}

size_t oct_magazine_charge(const struct magazine *magazine, unsigned size_class, size_t limit)
{
    size_t earned = min_size(magazine->earned, limit);

    return storage_size(limit) + earned * oct_classes[size_class].size +
           (limit - earned) * max_size(slab_size(size_class), mapping_unit());
}

static void **new_slots(size_t limit)
{
    struct magazine_head *head = oct_meta_calloc(bytes_needed(limit));

    return head ? (void **)(head + 1) : NULL;
}

bool oct_magazine_set_limit(struct magazine *magazine, unsigned size_class, size_t limit)
{
    void **old = magazine->slots, **slots = limit > 0 ? new_slots(limit) : NULL;

    ASSERT(magazine->count <= limit);
    if (limit > 0 && !slots) {
        magazine->limit = magazine->prefetch_from = min_size(magazine->limit, limit);
        return magazine->limit == limit;
    }

    /* For those who spy, the limit never passes the slots that there are. */
    magazine->limit = 0;
    atomic_thread_fence(memory_order_release);
    magazine->slots = slots;
    atomic_thread_fence(memory_order_release);
    magazine->limit = limit;
    magazine->reciprocal = slots ? oct_classes[size_class].reciprocal : 0;
    magazine->prefetch_from = limit;
    magazine->size = oct_classes[size_class].size;
    magazine->least_kept = (uint16_t)max_size(least_to_stay_put(magazine->size), 1);
    magazine->kept_range = magazine->size - magazine->least_kept;
    for (size_t slot = 0; slots && slot < magazine->count; slot++) {
        slots[slot] = old[slot];
        *magazine_recent(magazine, slots[slot]) = (uint16_t)slot;
    }
    if (old)
        oct_meta_free(head_of(old));
    return true;
}

void oct_magazine_drop_oldest(struct magazine *magazine, size_t count)
{
    uint16_t *recent = head_of(magazine->slots)->recent, dropped = (uint16_t)count;

    magazine->count -= count;
    memmove(magazine->slots, magazine->slots + count, magazine->count * sizeof(void *));
    memset(magazine->slots + magazine->count, 0, count * sizeof(void *));
    for (size_t i = 0; i < RECENT_FREES; i++)
        recent[i] = recent[i] > dropped ? (uint16_t)(recent[i] - dropped) : 0;
}

/* 1 if the blocks mostly follow one another upward, -1 if downward, else 0. */
static int trend_of(void *const *blocks, size_t count, size_t size)
{
    size_t stride = count / TREND_SAMPLES, near = TREND_SPREAD * stride * size;
    int votes = 0;

    for (size_t i = stride; stride > 0 && i < count; i += stride)
        votes += (distance(blocks[i - stride], blocks[i]) < near) -
                 (distance(blocks[i], blocks[i - stride]) < near);
    return abs(votes) <= TREND_SAMPLES / 3 ? 0 : votes > 0 ? 1 : -1;
}

/* Programs tend to free a structure in the order that they built it, or the reverse, and to read
 * each node first. The processor does not fetch ahead through several classes at once, nor where a
 * block skips a cache line; so free does. */
void oct_magazine_follow_trend(struct magazine *magazine)
{
    size_t size = magazine->size;
    int trend = size <= LARGEST_NODE ? trend_of(magazine->slots, magazine->count, size) : 0;

    magazine->prefetch_offset = (uintptr_t)(trend * PREFETCH_DISTANCE) * size;
    magazine->prefetch_from = trend ? 0 : magazine->limit;
}

/* The slot nearest the top whose block lies in a range, or NULL. */
static void **slot_between(const struct magazine *magazine, const char *start, size_t size)
{
    for (size_t i = magazine->count; i > 0; i--)
        if (distance(start, magazine->slots[i - 1]) < size)
            return &magazine->slots[i - 1];
    return NULL;
}

bool oct_magazine_holds(const struct magazine *magazine, const void *block)
{
    return slot_between(magazine, block, 1) != NULL;
}

void *oct_magazine_take_in(struct magazine *magazine, struct window window)
{
    void **slot = slot_between(magazine, window.start, window_size(window));
    void *top = NULL;

    if (!slot)
        return NULL;

    void *block = *slot;
    magazine_pop(magazine, &top);
    if (top != block)
        *slot = top;
    return block;
}
