/* A thread's free slots of one class, first in, first out. free adds at the tail and malloc takes
 * from the head, but never one of the last to come, half a ring of them: those are the quarantine.
 * The order tells which slots are next, so that they can be fetched in good time. */
#ifndef OCT_CHECK_SLOT_QUEUE_H
#define OCT_CHECK_SLOT_QUEUE_H

#include "core/cache.h"
#include "shadow.h"

ALWAYS_INLINE struct slot_queue *queue_of(struct cache *cache, unsigned shift)
{
    return &cache->quarantine.slots[shift - MIN_SHIFT];
}

ALWAYS_INLINE bool queue_can_take(const struct slot_queue *queue)
{
    return queue->head != queue->take_limit;
}

ALWAYS_INLINE bool queue_can_add(const struct slot_queue *queue)
{
    return queue->tail != queue->add_limit;
}

/* The slot `ahead` places behind the head. Past the tail it is good for a prefetch only. */
ALWAYS_INLINE struct queued_slot queue_peek(const struct slot_queue *queue, uint32_t ahead)
{
    return queue->ring[(queue->head + ahead) & queue->mask];
}

ALWAYS_INLINE struct queued_slot queue_take(struct slot_queue *queue)
{
    uint32_t head = queue->head;
    struct queued_slot first = queue->ring[head & queue->mask];

    queue->head = head + 1;
    return first;
}

ALWAYS_INLINE void queue_add(struct slot_queue *queue, struct queued_slot freed)
{
    uint32_t tail = queue->tail;

    queue->ring[tail & queue->mask] = freed;
    queue->tail = tail + 1;
}

/* Hold no lock for the rest. These two see to it that this thread's queue can take, or add, by
 * transfers to and from the engine. They return false if there is no memory, or the thread has no
 * cache. */
bool oct_queue_prepare_to_take(unsigned shift);
bool oct_queue_prepare_to_add(unsigned shift);

/* Takes a slot that is freed and poisoned. */
void oct_queue_add(char *slot);

/* Gives all this thread's slots back to the engine. */
void oct_queue_drain_all(void);

/* The length of any thread's queue. It is good only while that thread is quiet. */
__attribute__((no_sanitize("thread"))) static inline size_t
queue_length(const volatile struct slot_queue *queue)
{
    return (uint32_t)(queue->tail - queue->head);
}

#endif
