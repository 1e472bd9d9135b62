/* Moving slots between a thread's queues and the engine. */
#include "slot_queue.h"

#include "core/meta.h"
#include "quarantine.h"

#include <errno.h>

/* Ring lengths. The larger slots wait half as long, since 512 of them would flush the caches. */
#define SHORTEST_RING    16
#define LONGEST_RING     1024
#define LONG_RING_SLOTS  128 /* bytes */
#define LARGEST_TRANSFER 64

/* A ring is half quarantine. A transfer moves at most a quarter of it, and the headroom is a
 * sixteenth: quarantine + transfer + 2 * headroom <= length, so no transfer undoes the last. */
static uint32_t ring_length(const struct slot_queue *queue)
{
    return queue->mask + 1;
}

static size_t transfer_length(const struct slot_queue *queue)
{
    return min_size(ring_length(queue) / 4, LARGEST_TRANSFER);
}

/* The least that a queue is left able to take or add. */
static uint32_t headroom(const struct slot_queue *queue)
{
    return ring_length(queue) / 16;
}

/* It starts where a quiet thread will touch only one page of the ring. */
static bool open_queue(struct slot_queue *queue, unsigned shift)
{
    size_t longest = class_size(shift) <= LONG_RING_SLOTS ? LONGEST_RING : LONGEST_RING / 2;
    size_t cost = class_size(shift) + sizeof *queue->ring;
    size_t length = oct_quarantine_grant(SHORTEST_RING * cost, longest * cost) / cost;
    int saved_errno = errno;

    queue->mask = (1U << floor_log2(length)) - 1;
    queue->ring = oct_meta_alloc(ring_length(queue) * sizeof *queue->ring);
    queue->head = queue->tail = queue->take_limit = queue->add_limit = 2 * LARGEST_TRANSFER;
    errno = saved_errno;
    return queue->ring != NULL;
}

static struct slot_queue *ready_queue(unsigned shift)
{
    struct cache *cache = oct_cache_warm_up();
    struct slot_queue *queue = cache ? queue_of(cache, shift) : NULL;

    return queue && (queue->ring || open_queue(queue, shift)) ? queue : NULL;
}

static void update_limits(struct slot_queue *queue)
{
    uint32_t tail = queue->tail;

    if (tail - queue->take_limit > ring_length(queue) / 2)
        queue->take_limit = tail - ring_length(queue) / 2;
    queue->add_limit = queue->head + ring_length(queue);
    ASSERT(queue_length(queue) <= ring_length(queue));
}

/* Puts what the engine's stack has after a refill in front of the head, in the same order. */
static void take_from_engine(struct slot_queue *queue, unsigned shift)
{
    void *slot = oct_cache_refill(shift);

    if (!slot)
        return;

    uint32_t end = queue->head;
    uint32_t at = end - (uint32_t)min_size(1 + oct_thread.cache->magazines[shift].count,
                                           transfer_length(queue));
    queue->head = at;
    do
        queue->ring[at & queue->mask] = with_shadow(slot);
    while (++at != end && cache_pop(shift, &slot));
}

/* Straight to the bitmaps, which put the slots back in order. */
static void give_to_engine(struct slot_queue *queue, unsigned shift)
{
    void *slots[LARGEST_TRANSFER];
    size_t count = min_size(queue_length(queue), transfer_length(queue));

    for (size_t i = 0; i < count; i++)
        slots[i] = queue_take(queue).start;
    oct_cache_bypass(shift, slots, count);
}

bool oct_queue_prepare_to_take(unsigned shift)
{
    struct slot_queue *queue = ready_queue(shift);

    if (!queue)
        return false;
    update_limits(queue);
    if (queue->take_limit - queue->head < headroom(queue)) {
        take_from_engine(queue, shift);
        update_limits(queue);
    }
    return queue_can_take(queue);
}

bool oct_queue_prepare_to_add(unsigned shift)
{
    struct slot_queue *queue = ready_queue(shift);

    if (!queue)
        return false;
    if (queue_length(queue) > ring_length(queue) - headroom(queue))
        give_to_engine(queue, shift);
    update_limits(queue);
    return true;
}

void oct_queue_add(char *slot)
{
    unsigned shift = kind_at(slot);

    if (oct_queue_prepare_to_add(shift))
        queue_add(queue_of(oct_thread.cache, shift), with_shadow(slot));
    else
        oct_cache_free(slot, shift);
}

void oct_queue_drain_all(void)
{
    for (unsigned shift = MIN_SHIFT; is_slot_kind(shift); shift++) {
        struct slot_queue *queue = queue_of(oct_thread.cache, shift);

        if (!queue->ring)
            continue;
        while (queue_length(queue) > 0)
            give_to_engine(queue, shift);
        oct_meta_free(queue->ring);
        *queue = (struct slot_queue){0};
    }
}
