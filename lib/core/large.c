/* Large blocks in their arenas. */
#include "large.h"

#include "medium.h"
#include "page/huge.h"
#include "tick.h"

#define REMAP_SPARE (32 * MIB)

static size_t colour_room(const struct span *span)
{
    return span->colour ? COLOUR_ROOM : 0;
}

static struct span *publish(struct arena *arena, struct span *span, uint8_t colour)
{
    span->colour = colour;
    span->room = span->size - colour_room(span);
    store_relaxed(span->block, span->start + colour * CACHE_LINE);
    store_relaxed(span->capacity, 0);
    arena->large_bytes += span->size;
    span_publish(span, KIND_LARGE, &arena->pool.lock);
    return span;
}

/* Only whole pages can be remapped. A block that may be cached is too small for that. */
static size_t grain_for(size_t size)
{
    return !OCT_CHECKING && size >= LARGEST_CACHED ? mapping_unit() : SEGMENT_SIZE;
}

static struct span *take_span(struct arena *arena, struct want *want, bool coloured)
{
    size_t extra = coloured ? COLOUR_ROOM : 0, grain = grain_for(want->size);

    want->size = round_up(want->size + extra, grain);
    want->or_else = round_up(want->or_else + extra, grain);
    want->alignment = max_size(want->alignment, grain);

    struct span *span = oct_arena_take(arena, want);
    if (!span)
        return NULL;
    publish(arena, span, coloured ? 1 + arena_colour(arena, COLOUR_ROOM / CACHE_LINE - 1) : 0);
    want->dirty_bytes = excess(want->dirty_bytes, span->colour * CACHE_LINE);
    return span;
}

/* A block with spare room needs a span to grow in. So does one for which no slab can be had. */
struct span *oct_large_take(struct want *want)
{
    struct arena *arena = this_arena();
    bool coloured = !OCT_CHECKING && max_size(want->alignment, OCT_SMALLEST_BLOCK) <= CACHE_LINE;
    struct span *large = NULL;
    bool zeroed = false;

    arena_lock(arena);
    if (coloured && (OCT_HAS_PAGING || arena->large_bytes >= MIB) && want->size <= LARGEST_MEDIUM &&
        want->size == want->or_else)
        large = oct_medium_take(arena, medium_class_of(want->size), &zeroed);
    if (large)
        want->dirty_bytes = zeroed ? 0 : large->room;
    else
        large = take_span(arena, want, coloured);
    oct_arena_unlock(arena);
    return large;
}

void oct_large_give(struct span *chain)
{
    while (chain) {
        struct arena *arena = arena_of(chain);
        bool is_awaited = arena != this_arena() && load_relaxed(arena->threads) > 0;

        arena_lock(arena);
        for (struct span *large; (large = chain) && arena_of(large) == arena;) {
            chain = large->next;
            if (is_awaited && large->room < LARGEST_CACHED) {
                large->next = load_relaxed(arena->large_depot);
                store_relaxed(arena->large_depot, large);
                arena->large_depot_bytes += large->room;
            } else {
                oct_arena_give_large(arena, large);
            }
        }
        oct_arena_unlock(arena);
    }
}

struct span *oct_large_collect(size_t bytes)
{
    struct arena *arena = this_arena();

    arena_lock(arena);
    struct span *chain = load_relaxed(arena->large_depot), *rest = NULL;
    size_t taken = arena->large_depot_bytes;
    if (taken > bytes) {
        struct span **end = &chain;

        for (taken = 0; taken + (*end)->room <= bytes; end = &(*end)->next)
            taken += (*end)->room;
        rest = *end;
        *end = NULL;
    }
    store_relaxed(arena->large_depot, rest);
    arena->large_depot_bytes -= taken;
    oct_arena_unlock(arena);
    return chain;
}

/* Whether a block can take a new capacity with its span as it is. A slight shrink keeps the spare
 * room, or a block that zigzags upward would move every time. */
static bool room_suits(size_t room, size_t old, size_t capacity)
{
    if (capacity >= old)
        return capacity <= room;
    return capacity >= room / 16 * 7 && old - capacity <= min_size(max_size(old / 8, MIB), old / 2);
}

/* The block has grown past `from`, where the untouched part of its span began. */
static void offer_growth(struct span *large, char *from)
{
    if (large->zeroed)
        oct_huge_offer(large->pool, from, large_end(large), span_end(large));
}

static bool resize_span(struct span *span, size_t capacity, size_t size, size_t most)
{
    struct arena *arena = arena_of(span);
    size_t old_size = span->size;
    char *untouched = span->zeroed ? large_end(span) : span_end(span);

    arena_lock(arena);
    bool done = size <= old_size || oct_pool_extend(span, size, most);
    if (done) {
        store_relaxed(span->capacity, capacity);
        offer_growth(span, untouched);
    }
    if (size < old_size)
        oct_pool_shorten(span, size);
    if (kind_at(span->start) == KIND_LARGE) {
        arena->large_bytes += span->size - old_size;
        span->room = span->size - colour_room(span);
    }
    oct_arena_unlock(arena);
    tick_if_due();
    return done;
}

bool oct_large_resize(struct span *large, size_t capacity, size_t grain, bool spare)
{
    size_t old = load_relaxed(large->capacity);

    if (span_at(large->start)->size_class != 0) {
        if (capacity <= large->room)
            store_relaxed(large->capacity, capacity);
        return capacity <= large->room;
    }
    large->zeroed &= capacity >= old;
    if (capacity == old || (spare && room_suits(large->size - colour_room(large), old, capacity))) {
        if (large_enters_huge_page(large, capacity))
            return resize_span(large, capacity, large->size, large->size);
        store_relaxed(large->capacity, capacity);
        return true;
    }
    if (kind_at(large->start) == KIND_LARGE)
        grain = max_size(grain, grain_for(capacity));

    size_t size = round_up(capacity + colour_room(large), grain);
    size_t most = spare ? round_up(size + (with_spare(size) - size) / 4, grain) : size;
    return resize_span(large, capacity, size, most);
}

/* A move that copies nothing needs less spare room, which counts against `ulimit -v`. */
struct span *oct_large_remap(struct span *large, size_t capacity, bool growing)
{
    struct arena *arena = arena_of(large);
    size_t old_size = large->size, size = round_up(capacity + colour_room(large), SEGMENT_SIZE);
    size_t roomy = min_size(with_spare(size), size + size / 8 + REMAP_SPARE);
    size_t old_capacity = load_relaxed(large->capacity);
    uint8_t colour = large->colour;

    arena_lock(arena);
    struct span *moved = growing ? oct_pool_remap(large, roomy) : NULL;
    if (moved || (moved = oct_pool_remap(large, size))) {
        arena->large_bytes -= old_size;
        store_relaxed(publish(arena, moved, colour)->capacity, capacity);
        moved->zeroed = true;
        offer_growth(moved, load_relaxed(moved->block) + old_capacity);
    }
    oct_arena_unlock(arena);
    return moved;
}
