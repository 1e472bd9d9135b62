/* A heap in parts: choosing one, adding one, and ending those that are empty. The first has the
 * Zone, and stays. */
#include "parts.h"

#include <string.h>

#define LARGE_BLOCK ((size_t)4 << 20)
#define OVERHEAD    64 /* the most that a block alone in a part needs beyond its size */

/* Parts double up to this total, and then add a quarter each. */
#define DOUBLING ((size_t)4 << 20)

#define BACK_OFF 64 /* the frees that a part waits for after it has failed */

static size_t whole_segments(size_t size)
{
    return size / OCT_SEGMENT_SIZE * OCT_SEGMENT_SIZE;
}

static size_t larger(size_t a, size_t b)
{
    return a > b ? a : b;
}

static void withhold(struct parts *parts, size_t bytes)
{
    oct_zone *zone = parts->filling->zone;
    oct_zone_set_limit(zone, bytes > 0 ? parts->filling->capacity - oct_page_size() - bytes : 0);
    parts->withheld = bytes;
}

/* The heap's base and span take in all its parts, and whatever lies between them. */
static void add_part(struct heap *heap, oct_zone *zone, size_t capacity, size_t size)
{
    struct parts *parts = heap->parts;
    char *start = oct_zone_extra(zone, 0), *end = oct_zone_end(zone);
    parts->recent = parts->filling = &parts->of[parts->count++];
    *parts->filling = (struct part){.zone = zone,
                                    .start = (uintptr_t)start,
                                    .span = (size_t)(end - start),
                                    .capacity = capacity,
                                    .is_for_one = size >= LARGE_BLOCK};
    parts->unclaimed -= capacity;
    if (!octm_checking && size < capacity / 2)
        withhold(parts, whole_segments(capacity / 4));
    if (!heap_spans(heap, end - 1)) {
        heap->span = (uintptr_t)end - (uintptr_t)heap->base;
        heap->zone->bkLim = end;
    }
}

void octm_open_parts(struct heap *heap, size_t first, size_t capacity)
{
    if (!(heap->parts = oct_system_map(sizeof *heap->parts)))
        return;
    heap->parts->unclaimed = capacity;
    heap->base = (char *)MASTER_SIZE; /* a later part may lie below the first */
    heap->span = 0;
    add_part(heap, heap->engine, first, 0);
    octm_set_capacity(heap, octm_parts_room(heap));
}

struct part *octm_search_parts(struct parts *parts, const void *address)
{
    for (size_t i = parts->count; i-- > 0;)
        if (part_holds(&parts->of[i], address))
            return &parts->of[*hint_for(parts, address) = (uint8_t)i];
    return NULL;
}

oct_zone *octm_part_at(const struct heap *heap, const void *address)
{
    lock();
    const struct part *part = find_part(heap->parts, address);
    oct_zone *zone = part ? part->zone : NULL;
    unlock();
    return zone;
}

static void set_vacancies(struct parts *parts, struct part *part, ptrdiff_t count)
{
    parts->vacancies +=
        (size_t)((count > 0 ? count : 0) - (part->vacancies > 0 ? part->vacancies : 0));
    part->vacancies = count;
}

static bool is_spare(const struct parts *parts, const struct part *part)
{
    return part != parts->of && part->blocks == 0;
}

void octm_end_part(struct parts *parts, struct part *part)
{
    struct part *last = &parts->of[--parts->count];
    set_vacancies(parts, part, 0);
    oct_zone_destroy(part->zone);
    parts->unclaimed += part->capacity;
    if (parts->filling == part)
        parts->withheld = 0;
    parts->filling = parts->filling == part   ? parts->of
                     : parts->filling == last ? part
                                              : parts->filling;
    parts->recent = parts->filling;
    *part = *last;
    *last = (struct part){0};
}

/* Adds a part with room for `size` bytes and, if it can be had, for them to grow by a quarter. */
static bool grow(struct heap *heap, size_t size)
{
    struct parts *parts = heap->parts;
    for (size_t i = parts->count; i-- > 0;)
        if (is_spare(parts, &parts->of[i]))
            octm_end_part(parts, &parts->of[i]);

    size_t least = whole_segments(size + OVERHEAD + OCT_SEGMENT_SIZE - 1) + oct_page_size();
    if (size > parts->unclaimed || least > parts->unclaimed || parts->count == MOST_PARTS)
        return false;

    size_t claimed = larger(heap->capacity, parts->unclaimed) - parts->unclaimed;
    size_t step = claimed < DOUBLING ? claimed : larger(claimed / 4, DOUBLING);
    size_t capacity = whole_segments(larger(step, least + least / 4));
    for (capacity = capacity < parts->unclaimed ? capacity : parts->unclaimed;;
         capacity = whole_segments(capacity / 2)) {
        capacity = larger(capacity, least);

        oct_zone *zone = oct_zone_create_with(&(struct oct_zone_config){
            .flags = OCT_ZONE_EXACT | OCT_ZONE_PART, .capacity = capacity, .extra = 1});
        if (zone) {
            oct_zone_set_name(zone, oct_zone_name(heap->engine));
            add_part(heap, zone, capacity, size);
            end_zones_in((const void *)parts->filling->start, parts->filling->span, 0);
        }
        if (zone || capacity == least)
            return zone;
    }
}

struct wish {
    size_t size;
    enum oct_family family;
    unsigned tag;
    bool clear;
};

static inline void *alloc_in(struct part *part, struct wish wish)
{
    void *block = wish.clear ? oct_exact_calloc(part->zone, wish.size, wish.family, wish.tag)
                             : oct_exact_alloc(part->zone, wish.size, wish.family, wish.tag);
    part->blocks += block != NULL;
    return block;
}

/* Tries the parts that are half free, or else the rest. The one that serves goes on filling. */
static void *alloc_in_any(struct parts *parts, struct wish wish, bool roomy)
{
    for (struct part *part = parts->of; part < parts->of + parts->count; part++) {
        size_t room = oct_zone_room(part->zone);
        void *block = room >= wish.size && (room >= part->capacity / 2) == roomy
                          ? alloc_in(part, wish)
                          : NULL;
        if (block) {
            parts->filling = part;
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
void *octm_alloc_elsewhere(struct heap *heap, struct part *failed, size_t size,
                           enum oct_family family, unsigned tag, bool clear)
{
    const struct wish wish = {size, family, tag, clear};
    struct parts *parts = heap->parts;
    if (was_made_to_fail(failed->zone, size))
        return NULL;
    set_vacancies(parts, failed, -BACK_OFF);

    void *block = failed != parts->filling ? alloc_in(parts->filling, wish) : NULL;
    if (block)
        return block;
    withhold(parts, 0);
    if (!(block = alloc_in_any(parts, wish, true)) && grow(heap, size))
        block = alloc_in(parts->filling, wish);
    return block ? block : alloc_in_any(parts, wish, false);
}

struct part *octm_part_with_vacancy(struct parts *parts)
{
    for (parts->recent = parts->of; parts->recent->vacancies <= 0;)
        parts->recent++;
    return parts->recent;
}

void *octm_parts_clone(struct heap *heap, const void *block)
{
    lock();
    struct part *part = find_part(heap->parts, block);
    void *twin = part ? oct_exact_clone(part->zone, block) : NULL;
    unsigned tag = 0;
    size_t size =
        twin || !part ? OCT_NO_SIZE : oct_exact_size(part->zone, block, OCT_FAMILY_HANDLE, &tag);
    if (twin)
        part->blocks++;
    else if (size != OCT_NO_SIZE && (twin = parts_alloc(heap, size, OCT_FAMILY_HANDLE, tag, false)))
        memcpy(twin, block, size);
    unlock();
    return twin;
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
        (resized = parts_alloc(heap, size, family, tag, false))) {
        memcpy(resized, block, old_size);
        parts_free(heap, block, family);
    }
    unlock();
    return resized;
}

size_t octm_parts_room(const struct heap *heap)
{
    lock();
    size_t room = heap->parts->unclaimed + heap->parts->withheld;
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
    size_t withheld = heap->parts->withheld;
    bool any_fits = largest > 0;
    withhold(heap->parts, 0);
    for (size_t i = 0; i < heap->parts->count; i++) {
        size_t own = oct_zone_largest(heap->parts->of[i].zone, mover);
        any_fits |= own != OCT_NO_SIZE;
        largest = own != OCT_NO_SIZE && own > largest ? own : largest;
    }
    withhold(heap->parts, withheld);
    return any_fits ? largest : OCT_NO_SIZE;
}

/* A block that cannot grow in its own part may yet move to another, so room is made there too. */
bool octm_parts_compact(struct heap *heap, const struct oct_mover *mover, size_t size,
                        const void *growing)
{
    bool is_for_all = size == 0 || size == OCT_NO_SIZE, has_room = false;
    if (!is_for_all)
        withhold(heap->parts, 0);
    if (growing && oct_zone_compact(engine_at(heap, growing), mover, size, growing))
        return true;
    for (size_t i = 0; i < heap->parts->count && (is_for_all || !has_room); i++)
        has_room |= oct_zone_compact(heap->parts->of[i].zone, mover, size, NULL);
    return !growing && (has_room || size <= largest_in_new_part(heap->parts));
}
