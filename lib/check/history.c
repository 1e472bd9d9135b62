/* Making histories and reading them back. A history is the number of its last event, and events are
 * never freed. */
#include "history.h"

#include "core/meta.h"

#define BUCKET_BITS      16
#define HISTORY_LIMIT    ((uint32_t)1 << HISTORY_BITS)
#define EVENTS_PER_CHUNK (SEGMENT_SIZE / sizeof(struct event))

struct event {
    uintptr_t word;
    uint32_t next_in_bucket;
    unsigned before : HISTORY_BITS, kind : 3;
    unsigned maker : 3; /* of the chain's EVENT_MADE, which every delete asks for */
};

atomic_uint oct_history_has_tags;

static _Atomic uint32_t buckets[1 << BUCKET_BITS];
static _Atomic(struct event *) chunks[HISTORY_LIMIT / EVENTS_PER_CHUNK + 1];
static _Atomic uint32_t latest;

static _Atomic uint32_t *bucket_of(uint32_t before, uintptr_t word)
{
    return &buckets[((uint32_t)word * 0x85EBCA6BU + before) * 0x9E3779B1U >> (32 - BUCKET_BITS)];
}

static struct event *event_of(uint32_t history)
{
    struct event *chunk = history != NO_HISTORY && history < HISTORY_LIMIT
                              ? atomic_load(&chunks[history / EVENTS_PER_CHUNK])
                              : NULL;

    return chunk ? &chunk[history % EVENTS_PER_CHUNK] : NULL;
}

static uint32_t find(uint32_t before, enum event_kind kind, uintptr_t word)
{
    uint32_t history = atomic_load_explicit(bucket_of(before, word), memory_order_acquire);

    for (const struct event *event; (event = event_of(history)); history = event->next_in_bucket)
        if (LIKELY(event->word == word && event->before == before && event->kind == kind))
            break;
    return history;
}

bool oct_history_exists(uint32_t before, enum event_kind kind, uintptr_t word)
{
    return find(before, kind, word) != NO_HISTORY;
}

static uint32_t new_history(void)
{
    uint32_t history =
        load_relaxed(latest) < HISTORY_LIMIT ? atomic_fetch_add(&latest, 1) + 1 : UINT32_MAX;

    if (history >= HISTORY_LIMIT)
        return NO_HISTORY;
    if (!event_of(history)) {
        struct event *none = NULL, *chunk = oct_meta_calloc(SEGMENT_SIZE);

        if (!chunk)
            return NO_HISTORY;
        if (!atomic_compare_exchange_strong(&chunks[history / EVENTS_PER_CHUNK], &none, chunk))
            oct_meta_free(chunk);
    }
    return history;
}

/* Two threads may both add the same event; either serves. */
uint32_t oct_history_add(uint32_t before, enum event_kind kind, uintptr_t word)
{
    uint32_t history = find(before, kind, word);

    if (history != NO_HISTORY)
        return history;
    history = new_history();

    struct event *event = event_of(history);
    if (!event)
        return before;
    if (kind == EVENT_TAGGED)
        store_relaxed(oct_history_has_tags, 1);
    *event = (struct event){.word = word,
                            .before = before % HISTORY_LIMIT,
                            .kind = kind % 8,
                            .maker = (kind == EVENT_MADE ? word : oct_history_maker(before)) % 8};

    _Atomic uint32_t *bucket = bucket_of(before, word);
    event->next_in_bucket = atomic_load(bucket);
    while (!atomic_compare_exchange_weak(bucket, &event->next_in_bucket, history))
        continue;
    return history;
}

uintptr_t oct_history_word(uint32_t history, enum event_kind kind)
{
    const struct event *event = event_of(history);

    while (event && event->kind != kind)
        event = event_of(event->before);
    return event ? event->word : 0;
}

enum maker oct_history_maker(uint32_t history)
{
    const struct event *event = event_of(history);

    return event ? (enum maker)event->maker : MAKER_ANY;
}

uint32_t oct_history_before_touch(uint32_t history)
{
    const struct event *event = event_of(history);

    return event && event->kind == EVENT_TOUCHED ? event->before : history;
}
