/* Trading slots between a thread's queues and the engine. */
#include "slot_queue.h"

#include "core/meta.h"

#include <errno.h>

#define TRANSFER 128 /* slots at a time */
#define HEADROOM 32  /* the least that a queue is left able to take or add */

_Static_assert(QUARANTINED_SLOTS + TRANSFER + 2 * HEADROOM <= QUEUE_ROOM,
               "no trade undoes the last");

/* It starts where a quiet thread will touch only one page of the ring. */
static bool open_queue(struct slot_queue *queue)
{
    int saved_errno = errno;

    queue->ring = oct_meta_alloc(QUEUE_ROOM * sizeof *queue->ring);
    queue->head = queue->tail = queue->take_limit = queue->add_limit = TRANSFER;
    errno = saved_errno;
    return queue->ring != NULL;
}

static struct slot_queue *ready_queue(unsigned shift)
{
    struct cache *cache = oct_cache_warm_up();
    struct slot_queue *queue = cache ? queue_of(cache, shift) : NULL;

    return queue && (queue->ring || open_queue(queue)) ? queue : NULL;
}

static void update_limits(struct slot_queue *queue)
{
    uint32_t tail = queue->tail;

    if (tail - queue->take_limit > QUARANTINED_SLOTS)
        queue->take_limit = tail - QUARANTINED_SLOTS;
    queue->add_limit = queue->head + QUEUE_ROOM;
}

/* Puts what the engine's stack has after a refill in front of the head, in the same order. */
static void take_from_engine(struct slot_queue *queue, unsigned shift)
{
    void *slot = oct_cache_refill(shift);

    if (!slot)
        return;

    uint32_t end = queue->head;
    uint32_t at = end - (uint32_t)min_size(1 + cache_spy_count(oct_thread.cache, shift), TRANSFER);
    queue->head = at;
    do
        queue->ring[at % QUEUE_ROOM] = with_shadow(slot);
    while (++at != end && cache_pop(shift, &slot));
}

/* Straight to the bitmaps, which put the slots back in order. */
static void give_to_engine(struct slot_queue *queue, unsigned shift)
{
    void *slots[TRANSFER];
    size_t count = min_size(queue_length(queue), TRANSFER);

    for (size_t i = 0; i < count; i++)
        slots[i] = queue_take(queue).start;
    oct_arena_give(shift, slots, count);
}

bool oct_queue_prepare_to_take(unsigned shift)
{
    struct slot_queue *queue = ready_queue(shift);

    if (!queue)
        return false;
    update_limits(queue);
    if (queue->take_limit - queue->head < HEADROOM) {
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
    if (queue_length(queue) > QUEUE_ROOM - HEADROOM)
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
