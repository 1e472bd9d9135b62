/* A heap in parts: choosing one, adding one, and ending those that are empty. The first has the
 * Zone, and stays. */
#include "parts.h"

#include <string.h>

#define OVERHEAD 64 /* the most that a block alone in a part needs beyond its size */

/* Parts double up to this total, and then add a quarter each. */
#define DOUBLING ((size_t)4 << 20)

static size_t whole_segments(size_t size)
{
    return size / OCT_SEGMENT_SIZE * OCT_SEGMENT_SIZE;
}

/* The heap's base and span take in all its parts, and whatever lies between them. */
static void add_part(struct heap *heap, oct_zone *zone, size_t capacity)
{
    struct parts *parts = heap->parts;
    char *start = oct_zone_extra(zone, 0), *end = oct_zone_end(zone);
    parts->current = parts->of[parts->count++] =
        (struct part){zone, (uintptr_t)start, (size_t)(end - start), capacity, oct_zone_room(zone)};
    parts->unclaimed -= capacity;
    if (!heap_spans(heap, end - 1)) {
        heap->span = (uintptr_t)end - (uintptr_t)heap->base;
        heap->zone->bkLim = end;
    }
}

void octm_open_parts(struct heap *heap, size_t capacity)
{
    if (!(heap->parts = oct_system_map(sizeof *heap->parts)))
        return;
    heap->parts->unclaimed = capacity;
    heap->base = (char *)MASTER_SIZE; /* a later part may lie below the first */
    heap->span = 0;
    add_part(heap, heap->engine, FIRST_PART);
    octm_set_capacity(heap, octm_parts_room(heap));
}

static struct part *find_part(const struct heap *heap, const void *address)
{
    for (struct part *part = heap->parts->of + heap->parts->count; part-- > heap->parts->of;)
        if ((uintptr_t)address - part->start < part->span)
            return part;
    return NULL;
}

oct_zone *octm_part_at(const struct heap *heap, const void *address)
{
    lock();
    const struct part *part = find_part(heap, address);
    oct_zone *zone = part ? part->zone : NULL;
    unlock();
    return zone;
}

static bool is_spare(const struct parts *parts, const struct part *part)
{
    return part != parts->of && oct_zone_room(part->zone) == part->room_when_empty;
}

static void end_part(struct parts *parts, struct part *part)
{
    if (parts->current.zone == part->zone)
        parts->current = parts->of[0];
    oct_zone_destroy(part->zone);
    parts->unclaimed += part->capacity;
    *part = parts->of[--parts->count];
}

/* Adds a part with room for `size` bytes and, if it can be had, for them to grow by a quarter. */
static bool grow(struct heap *heap, size_t size)
{
    struct parts *parts = heap->parts;
    for (size_t i = parts->count; i-- > 0;)
        if (is_spare(parts, &parts->of[i]))
            end_part(parts, &parts->of[i]);
    if (size > parts->unclaimed || parts->count == MOST_PARTS)
        return false;

    size_t claimed = heap->capacity > parts->unclaimed ? heap->capacity - parts->unclaimed : 0;
    size_t step = claimed < DOUBLING ? claimed : claimed / 4 > DOUBLING ? claimed / 4 : DOUBLING;
    size_t least = whole_segments(size + OVERHEAD + OCT_SEGMENT_SIZE - 1) + oct_page_size();
    size_t capacity = whole_segments(step > least + least / 4 ? step : least + least / 4);
    capacity = capacity < least ? least : capacity;
    for (capacity = capacity < parts->unclaimed ? capacity : parts->unclaimed; capacity >= least;
         capacity = capacity == least      ? 0
                    : capacity / 2 > least ? whole_segments(capacity / 2) + oct_page_size()
                                           : least) {
        oct_zone *zone = oct_zone_create_with(
            &(struct oct_zone_config){.flags = OCT_ZONE_EXACT, .capacity = capacity, .extra = 1});
        if (zone) {
            oct_zone_set_name(zone, oct_zone_name(heap->engine));
            add_part(heap, zone, capacity);
            end_zones_in((const void *)parts->current.start, parts->current.span, 0);
            return true;
        }
    }
    return false;
}

struct wish {
    size_t size;
    enum oct_family family;
    unsigned tag;
    bool clear;
};

static void *alloc_in(oct_zone *zone, const struct wish *wish)
{
    return wish->clear ? oct_exact_calloc(zone, wish->size, wish->family, wish->tag)
                       : oct_exact_alloc(zone, wish->size, wish->family, wish->tag);
}

/* Tries the other parts: those that are a quarter free, or else the rest. */
static void *alloc_in_others(struct parts *parts, const struct wish *wish, bool roomy)
{
    for (const struct part *part = parts->of; part < parts->of + parts->count; part++) {
        size_t room = oct_zone_room(part->zone);
        void *block = part->zone != parts->current.zone && room >= wish->size &&
                              (room >= part->capacity / 4) == roomy
                          ? alloc_in(part->zone, wish)
                          : NULL;
        if (block) {
            parts->current = *part;
            return block;
        }
    }
    return NULL;
}

/* A failure where there is room was asked for, by the `fail` option. */
static bool was_made_to_fail(oct_zone *zone, size_t size)
{
    size_t failing = 0;
    return octm_checking && oct_get_option("fail", &failing) == 0 && failing &&
           (size_t)as_figure(oct_zone_largest(zone, NULL)) > size;
}

/* The heap grows rather than live in the last holes of full parts, where each failure is dear. */
static NOINLINE void *alloc_elsewhere(struct heap *heap, size_t size, enum oct_family family,
                                      unsigned tag, bool clear)
{
    const struct wish wish = {size, family, tag, clear};
    if (was_made_to_fail(heap->parts->current.zone, size))
        return NULL;

    void *block = alloc_in_others(heap->parts, &wish, true);
    if (!block && grow(heap, size))
        block = alloc_in(heap->parts->current.zone, &wish);
    return block ? block : alloc_in_others(heap->parts, &wish, false);
}

void *octm_parts_alloc(struct heap *heap, size_t size, enum oct_family family, unsigned tag,
                       bool clear)
{
    lock();
    oct_zone *zone = heap->parts->current.zone;
    void *block = clear ? oct_exact_calloc(zone, size, family, tag)
                        : oct_exact_alloc(zone, size, family, tag);
    if (UNLIKELY(!block))
        block = alloc_elsewhere(heap, size, family, tag, clear);
    unlock();
    return block;
}

/* The checking build keeps an empty part for its quarantine. */
bool octm_parts_free(struct heap *heap, void *block, enum oct_family family)
{
    lock();
    struct part *part = find_part(heap, block);
    bool freed = oct_exact_free(part ? part->zone : heap->engine, block, family);
    if (freed && !octm_checking && part->zone != heap->parts->current.zone &&
        is_spare(heap->parts, part))
        end_part(heap->parts, part);
    unlock();
    return freed;
}

void *octm_parts_resize(struct heap *heap, void *block, enum oct_family family, size_t size,
                        bool may_move)
{
    unsigned tag = 0;
    lock();
    oct_zone *zone = engine_at(heap, block);
    void *resized = oct_exact_resize(zone, block, family, size, may_move);
    size_t old_size =
        resized || !may_move ? OCT_NO_SIZE : oct_exact_size(zone, block, family, &tag);
    if (old_size < size && !was_made_to_fail(zone, size) &&
        (resized = octm_parts_alloc(heap, size, family, tag, false))) {
        memcpy(resized, block, old_size);
        octm_parts_free(heap, block, family);
    }
    unlock();
    return resized;
}

size_t octm_parts_room(const struct heap *heap)
{
    lock();
    size_t room = heap->parts->unclaimed;
    for (size_t i = 0; i < heap->parts->count; i++)
        room += oct_zone_room(heap->parts->of[i].zone);
    unlock();
    return room;
}

/* The largest block that a new part could take, or 0. */
static size_t largest_in_new_part(const struct parts *parts)
{
    size_t capacity = parts->unclaimed, count = parts->count;
    for (const struct part *part = parts->of; part < parts->of + parts->count; part++) {
        if (is_spare(parts, part)) {
            capacity += part->capacity;
            count--;
        }
    }
    if (count == MOST_PARTS || capacity < oct_page_size() + OCT_SEGMENT_SIZE)
        return 0;
    return whole_segments(capacity - oct_page_size()) - OVERHEAD;
}

size_t octm_parts_largest(const struct heap *heap, const struct oct_mover *mover)
{
    size_t largest = largest_in_new_part(heap->parts);
    bool any_fits = largest > 0;
    for (size_t i = 0; i < heap->parts->count; i++) {
        size_t own = oct_zone_largest(heap->parts->of[i].zone, mover);
        any_fits |= own != OCT_NO_SIZE;
        largest = own != OCT_NO_SIZE && own > largest ? own : largest;
    }
    return any_fits ? largest : OCT_NO_SIZE;
}

/* A block that cannot grow in its own part may yet move to another, so room is made there too. */
bool octm_parts_compact(struct heap *heap, const struct oct_mover *mover, size_t size,
                        const void *growing)
{
    bool is_for_all = size == 0 || size == OCT_NO_SIZE, has_room = false;
    if (growing && oct_zone_compact(engine_at(heap, growing), mover, size, growing))
        return true;
    for (size_t i = 0; i < heap->parts->count && (is_for_all || !has_room); i++)
        has_room |= oct_zone_compact(heap->parts->of[i].zone, mover, size, NULL);
    return !growing && (has_room || size <= largest_in_new_part(heap->parts));
}
