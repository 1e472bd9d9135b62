/* Making histories and reading them back. Events are never freed. */
#include "history.h"

#include "core/meta.h"
#include "os/options.h"

#define BUCKET_BITS      13
#define EVENT_BITS       3
#define HISTORY_LIMIT    ((uint32_t)1 << HISTORY_BITS)
#define EVENTS_PER_CHUNK (SEGMENT_SIZE / sizeof(struct event))

struct event {
    const struct event *next_in_bucket;
    uintptr_t word;
    uint32_t key; /* the history before it, and its kind */
    uint32_t history;
};

atomic_uint oct_history_has_tags;

static _Atomic(const struct event *) buckets[1 << BUCKET_BITS];
static _Atomic(struct event *) chunks[HISTORY_LIMIT / EVENTS_PER_CHUNK + 1];
static _Atomic uint32_t latest;

static uint32_t event_key(uint32_t before, enum event_kind kind)
{
    return before << EVENT_BITS | kind;
}

static _Atomic(const struct event *) *event_bucket(uint32_t key, uintptr_t word)
{
    return &buckets[((uint32_t)word + key) * 0x9E3779B1U >> (32 - BUCKET_BITS)];
}

/* The last event of `before` and one more, if that history has been made; else NULL. */
static const struct event *find_event(uint32_t before, enum event_kind kind, uintptr_t word)
{
    uint32_t key = event_key(before, kind);
    const struct event *event = atomic_load_explicit(event_bucket(key, word), memory_order_acquire);

    while (event && UNLIKELY(event->word != word || event->key != key))
        event = event->next_in_bucket;
    return event;
}

bool oct_history_exists(uint32_t before, enum event_kind kind, uintptr_t word)
{
    return find_event(before, kind, word) != NULL;
}

static struct event *event_of(uint32_t history)
{
    struct event *chunk = history != NO_HISTORY && history < HISTORY_LIMIT
                              ? atomic_load(&chunks[history / EVENTS_PER_CHUNK])
                              : NULL;

    return chunk ? &chunk[history % EVENTS_PER_CHUNK] : NULL;
}

static struct event *new_event(void)
{
    uint32_t history =
        load_relaxed(latest) < HISTORY_LIMIT ? atomic_fetch_add(&latest, 1) + 1 : UINT32_MAX;

    if (history >= HISTORY_LIMIT)
        return NULL;
    if (!event_of(history)) {
        struct event *none = NULL, *chunk = oct_meta_calloc(SEGMENT_SIZE);

        if (!chunk)
            return NULL;
        if (!atomic_compare_exchange_strong(&chunks[history / EVENTS_PER_CHUNK], &none, chunk))
            oct_meta_free(chunk);
    }
    event_of(history)->history = history;
    return event_of(history);
}

/* Two threads may both add the same event; either serves. */
uint32_t oct_history_add(uint32_t before, enum event_kind kind, uintptr_t word)
{
    const struct event *known = find_event(before, kind, word);

    if (known)
        return known->history;

    struct event *event = new_event();
    if (!event)
        return before;
    if (kind == EVENT_TAGGED)
        store_relaxed(oct_history_has_tags, 1);
    event->word = word;
    event->key = event_key(before, kind);

    _Atomic(const struct event *) *bucket = event_bucket(event->key, word);
    const struct event *first = atomic_load(bucket);
    do
        event->next_in_bucket = first;
    while (!atomic_compare_exchange_weak(bucket, &first, event));
    return event->history;
}

/* Outer frames may fill three quarters of the table: the rest is kept for call sites. */
uint32_t oct_history_add_trace(uint32_t before, enum event_kind kind, const struct trace *trace)
{
    for (size_t i = trace->depth; i > 1 && load_relaxed(latest) < HISTORY_LIMIT / 4 * 3; i--)
        before = oct_history_add(before, EVENT_FRAME, trace->frames[i - 1]);
    return trace->depth > 0 ? oct_history_add(before, kind, trace->frames[0]) : before;
}

void oct_history_capture(struct trace *trace, const void *caller)
{
    size_t depth = load_relaxed(oct_options.stack);

    trace->depth = 1;
    trace->frames[0] = (uintptr_t)caller;
    if (depth > 1 || !caller)
        oct_trace_capture(trace, caller, depth);
}

static enum event_kind kind_of(const struct event *event)
{
    return (enum event_kind)(event->key % (1U << EVENT_BITS));
}

static const struct event *event_before(const struct event *event)
{
    return event_of(event->key >> EVENT_BITS);
}

static const struct event *latest_of_kind(uint32_t history, enum event_kind kind)
{
    const struct event *event = event_of(history);

    while (event && kind_of(event) != kind)
        event = event_before(event);
    return event;
}

uintptr_t oct_history_word(uint32_t history, enum event_kind kind)
{
    const struct event *event = latest_of_kind(history, kind);

    return event ? event->word : 0;
}

void oct_history_trace(uint32_t history, enum event_kind kind, struct trace *trace)
{
    const struct event *event = latest_of_kind(history, kind);

    for (trace->depth = 0; event && trace->depth < MOST_FRAMES; event = event_before(event)) {
        if (trace->depth > 0 && kind_of(event) != EVENT_FRAME)
            break;
        trace->frames[trace->depth++] = event->word;
    }
}

uint32_t oct_history_before_touch(uint32_t history)
{
    const struct event *event = event_of(history);

    if (!event || kind_of(event) != EVENT_TOUCHED)
        return history;
    do
        event = event_before(event);
    while (event && kind_of(event) == EVENT_FRAME);
    return event ? event->history : NO_HISTORY;
}
