/* A block's history is a chain of events: the calls that allocated, tagged and freed it. Chains are
 * interned, so a block keeps one small number for all of it. Nothing here takes a lock of its own.
 */
#ifndef OCT_CHECK_HISTORY_H
#define OCT_CHECK_HISTORY_H

#include "trace.h"

#define HISTORY_BITS 21
#define NO_HISTORY   0
#define BUCKET_BITS  13
#define EVENT_BITS   3

enum event_kind {
    EVENT_ALLOCATED, /* the word is a return address, in these four */
    EVENT_FREED,
    EVENT_TOUCHED,
    EVENT_FRAME, /* an outer frame of the call that follows */
    EVENT_TAGGED,
    EVENT_EPOCH,   /* the high half of the serial number */
    EVENT_REPORTED /* no block's: a call site that has had its report */
};

struct event {
    const struct event *next_in_bucket;
    uintptr_t word;
    uint32_t key; /* the history before it, and its kind */
    uint32_t history;
};

extern INTERNAL _Atomic(const struct event *) oct_history_buckets[1 << BUCKET_BITS];
extern INTERNAL atomic_uint oct_history_has_tags;

ALWAYS_INLINE uint32_t event_key(uint32_t before, enum event_kind kind)
{
    return before << EVENT_BITS | kind;
}

ALWAYS_INLINE _Atomic(const struct event *) *event_bucket(uint32_t key, uintptr_t word)
{
    return &oct_history_buckets[((uint32_t)word + key) * 0x9E3779B1U >> (32 - BUCKET_BITS)];
}

/* The last event of `before` and one more, if that history has been made; else NULL. */
ALWAYS_INLINE const struct event *history_find(uint32_t before, enum event_kind kind,
                                               uintptr_t word)
{
    uint32_t key = event_key(before, kind);
    const struct event *event = atomic_load_explicit(event_bucket(key, word), memory_order_acquire);

    while (event && UNLIKELY(event->word != word || event->key != key))
        event = event->next_in_bucket;
    return event;
}

/* These return `before`, or less than all the frames, if there is no room for more. */
uint32_t oct_history_add(uint32_t before, enum event_kind kind, uintptr_t word);
uint32_t oct_history_add_trace(uint32_t before, enum event_kind kind, const struct trace *trace);

/* A call's stack, as deep as the stack option says. Hold no lock: the unwinder may allocate. */
void oct_history_capture(struct trace *trace, const void *caller);

/* The word of the latest event of a kind, or 0. These three take any number as `history`. */
uintptr_t oct_history_word(uint32_t history, enum event_kind kind);
/* The history without the touch that it ends in, if it does. */
uint32_t oct_history_before_touch(uint32_t history);
/* The stack of the latest call of a kind; of depth 0 if there was none. */
void oct_history_trace(uint32_t history, enum event_kind kind, struct trace *trace);

#endif
