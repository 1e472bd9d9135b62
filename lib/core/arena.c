/* What lies behind the thread caches. */
#include "arena.h"

#include "base/check_hooks.h"
#include "large.h"
#include "meta.h"
#include "os/report.h"

#include <string.h>

#define DEPOT_BLOCKS   4096
#define DEPOT_BYTES    (4 * MIB)
#define RETURNED_BYTES (8 * MIB)
#define LONGEST_STRIP  (256 * KIB)
#define REMAP_SPARE    (32 * MIB)
#define DRAIN_BATCH    256
#define GIVE_BATCH     128

struct arena oct_arenas[MAX_ARENAS];
atomic_uint oct_arena_count = 1;

static void relax_all_if_due(void);

/* Unlocks an arena that has just handed out memory. Each time it has grown by an eighth, it empties
 * its depots, so that what sits idle there can serve other sizes. */
static void unlock_after_taking(struct arena *arena)
{
    size_t size = arena->pool.mapped - arena->pool.shelves[SHELF_CLEAN].bytes;
    bool grown = size > arena->drain_at;

    if (grown || size < arena->drain_at / 2)
        arena->drain_at = size + max_size(size / 8, 256 * KIB);
    if (grown)
        store_relaxed(arena->drains, load_relaxed(arena->drains) + 1);
    store_relaxed(arena->used, pool_used(&arena->pool));
    lock_release(&arena->pool.lock);
    if (grown)
        oct_arena_drain(arena);
    relax_all_if_due();
}

/* Unlocks an arena that has just had memory back. If it is shrinking, it empties its depots. */
static void unlock_after_giving(struct arena *arena)
{
    bool shrinking = resident_relax(&arena->pool);

    for (unsigned shift = MIN_SHIFT; shrinking && shift < SHIFT_LIMIT; shift++)
        arena->depots[shift].closed = true;
    store_relaxed(arena->used, pool_used(&arena->pool));
    lock_release(&arena->pool.lock);
    if (shrinking)
        oct_arena_drain(arena);
    relax_all_if_due();
}

static void merge_returned(struct arena *arena)
{
    while (arena->returned.first)
        oct_pool_give(parcel_pop(&arena->returned));
    store_relaxed(arena->has_returned, false);
}

static void merge_and_relax(struct arena *arena)
{
    lock_acquire(&arena->pool.lock);
    merge_returned(arena);
    unlock_after_giving(arena);
}

struct span *oct_arena_take_span(struct arena *arena, struct want *want)
{
    if (UNLIKELY(arena->returned.first)) {
        bool only_dirty = want->only_dirty;

        want->only_dirty = true;
        struct span *span = oct_pool_take(&arena->pool, want);
        want->only_dirty = only_dirty;
        if (span)
            return span;
        merge_returned(arena);
    }
    return oct_pool_take(&arena->pool, want);
}

/* An arena whose threads sleep or have ended has no other occasion to give up its bonus. */
static void relax_all_if_due(void)
{
    if (LIKELY(!resident_round_is_due()))
        return;
    for (unsigned arena = 0; arena < atomic_load(&oct_arena_count); arena++) {
        struct pool *records = oct_meta_pool(arena);

        merge_and_relax(&oct_arenas[arena]);
        lock_acquire(&records->lock);
        resident_relax(records);
        lock_release(&records->lock);
    }
}

static size_t depot_pop(struct depot *depot, void **blocks, size_t count)
{
    size_t held = load_relaxed(depot->count);

    count = min_size(count, held);
    if (count > 0)
        memcpy(blocks, depot->blocks + held - count, count * sizeof *blocks);
    store_relaxed(depot->count, held - count);
    return count;
}

static bool depot_push(struct depot *depot, unsigned shift, void *const *blocks, size_t count)
{
    size_t capacity = min_size(DEPOT_BLOCKS, DEPOT_BYTES >> shift),
           held = load_relaxed(depot->count);

    if (depot->closed || held + count > capacity)
        return false;
    if (!depot->blocks && !(depot->blocks = oct_meta_alloc(capacity * sizeof *blocks)))
        return false;
    memcpy(depot->blocks + held, blocks, count * sizeof *blocks);
    store_relaxed(depot->count, held + count);
    return true;
}

/* A strip is a sixteenth of what the class has already. */
static bool renew_strip(struct arena *arena, unsigned shift)
{
    size_t size = arena->bins.of[shift].segments / 16 * SEGMENT_SIZE;
    struct want want = {.size = clamp_size(size, SEGMENT_SIZE, LONGEST_STRIP),
                        .or_else = SEGMENT_SIZE,
                        .dense = true,
                        .or_less = true};
    struct span *span = oct_arena_take_span(arena, &want);

    arena->strips[shift] = (struct strip){span, want.dirty_bytes == 0};
    return span != NULL;
}

/* NULL if there is no memory. */
static struct span *segment_with_room(struct arena *arena, unsigned shift)
{
    struct bin *bin = &arena->bins.of[shift];
    struct strip *strip = &arena->strips[shift];

    if (bin->open)
        return span_of_link(bin->open);
    if (!strip->span && !renew_strip(arena, shift))
        return NULL;

    struct span *segment = oct_pool_cut_segment(&strip->span);
    oct_slab_open(bin, segment, shift);
    segment->pristine = strip->pristine;
    if (OCT_CHECKING && !oct_checked_segment_opens(segment)) {
        slab_close(bin, segment);
        oct_pool_give(segment);
        return NULL;
    }
    span_publish(segment, shift, &arena->pool.lock);
    return segment;
}

static size_t take_from_bitmaps(struct arena *arena, unsigned shift, void **blocks, size_t count)
{
    struct bin *bin = &arena->bins.of[shift];
    size_t missing = count;

    while (missing > 0) {
        struct span *segment = segment_with_room(arena, shift);

        if (!segment) {
            memmove(blocks, blocks + missing, (count - missing) * sizeof *blocks);
            memset(blocks + count - missing, 0, missing * sizeof *blocks);
            break;
        }
        missing -= oct_slab_take_many(bin, segment, blocks + missing, missing);
    }
    return count - missing;
}

size_t oct_arena_refill(unsigned shift, void **blocks, size_t count)
{
    struct arena *arena = this_arena();

    lock_acquire(&arena->pool.lock);
    arena->depots[shift].closed = false;
    size_t filled = depot_pop(&arena->depots[shift], blocks, count);
    if (filled == 0)
        filled = take_from_bitmaps(arena, shift, blocks, count);
    unlock_after_taking(arena);
    return filled;
}

void *oct_arena_take(unsigned shift, bool *zeros)
{
    struct arena *arena = this_arena();
    struct bin *bin = &arena->bins.of[shift];
    void *block = NULL;

    lock_acquire(&arena->pool.lock);
    struct span *segment = segment_with_room(arena, shift);
    if (segment) {
        *zeros = segment->pristine;
        block = slab_block(segment, slab_take(bin, segment));
    }
    unlock_after_taking(arena);
    return block;
}

/* Gives back those clumps that are the locked arena's, moves the others to the front of the array,
 * and returns their number. A block that is free already is stored in `twice`. */
static size_t give_own(struct arena *arena, unsigned shift, struct clump *clumps, size_t count,
                       void **twice)
{
    struct bin *bin = &arena->bins.of[shift];
    size_t others = 0;

    for (const struct clump *clump = clumps; clump < clumps + count; clump++) {
        struct span *segment = span_at(clump->first);
        struct lock *guard = kind_at(clump->first) == shift ? load_relaxed(segment->lock) : NULL;

        if (LIKELY(guard == &arena->pool.lock)) {
            slab_give_clump(bin, segment, shift, *clump, twice);
            if (UNLIKELY(segment->used == 0)) {
                slab_close(bin, segment);
                oct_pool_give(segment);
            }
        } else if (guard) {
            clumps[others++] = *clump;
        } else {
            *twice = clump->first + ((size_t)lowest_bit(clump->mask) << shift);
        }
    }
    return others;
}

/* A block that was freed twice may have lost its segment by now; any arena will do to find that. */
static struct arena *owner_of(const void *block, unsigned shift)
{
    struct lock *guard = load_relaxed(span_at(block)->lock);
    bool is_arena = kind_at(block) == shift && distance(oct_arenas, guard) < sizeof oct_arenas;

    return is_arena ? CONTAINER_OF(guard, struct arena, pool.lock) : this_arena();
}

void oct_arena_give(unsigned shift, void *const *blocks, size_t count)
{
    struct clump clumps[GIVE_BATCH];
    void *twice = NULL;

    for (size_t done = 0; done < count; done += GIVE_BATCH) {
        size_t batch = min_size(count - done, GIVE_BATCH);

        for (size_t left = oct_slab_clump(shift, blocks + done, batch, clumps, &twice); left > 0;) {
            struct arena *arena = owner_of(clumps[0].first, shift);

            lock_acquire(&arena->pool.lock);
            left = give_own(arena, shift, clumps, left, &twice);
            unlock_after_giving(arena);
        }
    }
    if (UNLIKELY(twice))
        oct_fault(OCT_ERROR_DOUBLE_FREE, twice, "this block was freed twice, some time ago");
}

/* The batch goes to the arena of its first block: from a consumer, back to the producer. Even one
 * that stays in the depot lets the pool review its allowance, which may have no other occasion. */
bool oct_arena_flush(unsigned shift, void *const *blocks, size_t count)
{
    struct arena *arena = owner_of(blocks[0], shift);

    lock_acquire(&arena->pool.lock);
    bool kept = depot_push(&arena->depots[shift], shift, blocks, count);
    unlock_after_giving(arena);
    if (!kept)
        oct_arena_give(shift, blocks, count);
    return kept;
}

/* Giving may set off another drain; `draining` keeps that from nesting. */
static void drain_depot(struct arena *arena, unsigned shift)
{
    struct depot *depot = &arena->depots[shift];
    void *blocks[DRAIN_BATCH];

    if (oct_thread.draining)
        return;
    oct_thread.draining = true;
    for (size_t left = load_relaxed(depot->count); left > 0; left = excess(left, DRAIN_BATCH)) {
        lock_acquire(&arena->pool.lock);
        size_t count = depot_pop(depot, blocks, DRAIN_BATCH);
        lock_release(&arena->pool.lock);
        oct_arena_give(shift, blocks, count);
    }
    oct_thread.draining = false;
}

void oct_arena_drain_class(unsigned kind)
{
    for (unsigned arena = 0; is_binary_class(kind) && arena < atomic_load(&oct_arena_count);
         arena++)
        drain_depot(&oct_arenas[arena], kind);
}

/* The blocks stay whole for as long as the pool would have kept their memory anyway. A producer
 * gets some back from its consumers in any case. */
bool oct_arena_return(struct parcel parcel)
{
    struct arena *arena = arena_of(span_of_link(parcel.first));
    struct parcel *returned = &arena->returned;

    lock_acquire(&arena->pool.lock);
    parcel.last->next = returned->first;
    *returned = (struct parcel){.first = parcel.first, .bytes = returned->bytes + parcel.bytes};
    store_relaxed(arena->has_returned, true);
    oct_resident_watch_bonus(&arena->pool);

    size_t least_room = arena == this_arena() ? 0 : RETURNED_BYTES;
    bool kept = returned->bytes <= max_size(oct_resident_room(&arena->pool), least_room);
    lock_release(&arena->pool.lock);
    if (!kept)
        merge_and_relax(arena);
    return kept;
}

/* Takes the first blocks off a parcel, up to about `bytes`. */
static struct parcel parcel_cut(struct parcel *parcel, size_t bytes)
{
    struct parcel head = {0};

    if (parcel->bytes <= bytes) {
        head = *parcel;
        *parcel = (struct parcel){0};
    }
    while (parcel->first && head.bytes < bytes)
        parcel_push(&head, parcel_pop(parcel));
    return head;
}

struct parcel oct_arena_collect(struct arena *arena)
{
    struct parcel parcel = {0};

    relax_all_if_due();
    if (load_relaxed(arena->has_returned)) {
        lock_acquire(&arena->pool.lock);
        parcel = parcel_cut(&arena->returned, RETURNED_BYTES);
        store_relaxed(arena->has_returned, arena->returned.first != NULL);
        lock_release(&arena->pool.lock);
    }
    return parcel;
}

void oct_arena_drain(struct arena *arena)
{
    if (load_relaxed(arena->has_returned))
        merge_and_relax(arena);
    for (unsigned shift = MIN_SHIFT; shift < SHIFT_LIMIT; shift++)
        drain_depot(arena, shift);
}

void oct_arena_drop_strips(struct arena *arena)
{
    lock_acquire(&arena->pool.lock);
    for (struct strip *strip = arena->strips; strip < arena->strips + SHIFT_LIMIT; strip++) {
        if (strip->span)
            oct_pool_give(strip->span);
        strip->span = NULL;
    }
    lock_release(&arena->pool.lock);
}

static void publish_large(struct arena *arena, struct span *span, size_t capacity)
{
    store_relaxed(span->capacity, capacity);
    span_publish(span, KIND_LARGE, &arena->pool.lock);
}

struct span *oct_arena_take_large(struct want *want, size_t capacity)
{
    struct arena *arena = this_arena();

    lock_acquire(&arena->pool.lock);
    struct span *span = oct_arena_take_span(arena, want);
    if (span)
        publish_large(arena, span, capacity);
    unlock_after_taking(arena);
    return span;
}

void oct_arena_give_large(struct span *span)
{
    struct arena *arena = arena_of(span);

    lock_acquire(&arena->pool.lock);
    oct_pool_give(span);
    unlock_after_giving(arena);
}

/* A move that copies nothing needs less spare room, which counts against `ulimit -v`. */
struct span *oct_arena_remap_large(struct span *span, size_t capacity, bool growing)
{
    struct arena *arena = arena_of(span);
    size_t roomy = min_size(with_spare(capacity), capacity + capacity / 8 + REMAP_SPARE);

    lock_acquire(&arena->pool.lock);
    struct span *moved = growing ? oct_pool_remap(span, roomy, true) : NULL;
    if (!moved)
        moved = oct_pool_remap(span, capacity, growing);
    if (moved)
        publish_large(arena, moved, capacity);
    lock_release(&arena->pool.lock);
    return moved;
}

struct span *oct_span_take(struct want *want)
{
    struct arena *arena = this_arena();

    lock_acquire(&arena->pool.lock);
    struct span *span = oct_arena_take_span(arena, want);
    lock_release(&arena->pool.lock);
    return span;
}

void oct_span_give(struct span *span)
{
    struct pool *pool = span->pool;

    lock_acquire(&pool->lock);
    oct_pool_give(span);
    resident_relax(pool);
    lock_release(&pool->lock);
}
