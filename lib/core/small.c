/* Depots, and giving batches back to slabs. */
#include "small.h"

#include "meta.h"

#include <string.h>

/* pipeline-tiny, pipeline-kilo */
#define DEPOT_BLOCKS 4096
#define DEPOT_BYTES  (4 * MIB)

#define MOST_CLUMPS 20 /* they lie on the caller's stack */

_Atomic(void *) oct_freed_twice;

static size_t depot_pop(struct arena *arena, unsigned size_class, void **blocks, size_t count)
{
    struct depot *depot = &arena->depots[size_class];
    size_t held = load_relaxed(depot->count);

    count = min_size(count, held);
    if (count > 0)
        memcpy(blocks, depot->blocks + held - count, count * sizeof *blocks);
    store_relaxed(depot->count, held - count);
    arena->depot_bytes -= count * oct_classes[size_class].size;
    return count;
}

/* While the budget is tight, blocks that waited here would keep their slabs from emptying. */
static bool depot_push(struct arena *arena, unsigned size_class, void *const *blocks, size_t count)
{
    struct depot *depot = &arena->depots[size_class];
    size_t size = oct_classes[size_class].size, held = load_relaxed(depot->count);

    if (held + count > DEPOT_BLOCKS || (held + count) * size > DEPOT_BYTES || oct_budget_is_tight())
        return false;
    if (!depot->blocks && !(depot->blocks = oct_meta_alloc(
                                min_size(DEPOT_BLOCKS, DEPOT_BYTES / size) * sizeof *blocks)))
        return false;
    memcpy(depot->blocks + held, blocks, count * sizeof *blocks);
    store_relaxed(depot->count, held + count);
    arena->depot_bytes += count * size;
    return true;
}

static size_t take_from_slabs(struct arena *arena, unsigned size_class, void **blocks, size_t count)
{
    size_t missing = count;

    while (missing > 0) {
        struct span *slab = oct_arena_open_slab(arena, size_class);

        if (!slab) {
            memmove(blocks, blocks + missing, (count - missing) * sizeof *blocks);
            memset(blocks + count - missing, 0, missing * sizeof *blocks);
            break;
        }
        missing -= oct_slab_take_many(&arena->bins[size_class], slab, blocks + missing, missing);
    }
    arena->slab_used_bytes += (count - missing) * oct_classes[size_class].size;
    return count - missing;
}

size_t oct_small_take(unsigned size_class, void **blocks, size_t count)
{
    struct arena *arena = this_arena();

    arena_lock(arena);
    size_t filled = depot_pop(arena, size_class, blocks, count);
    if (filled == 0)
        filled = take_from_slabs(arena, size_class, blocks, count);
    oct_arena_unlock(arena);
    return filled;
}

void *oct_small_take_in(struct span *slab, struct window window)
{
    struct arena *arena = arena_of(slab);
    void *block = oct_arena_restore_slab(arena, slab)
                      ? oct_slab_take_in(&arena->bins[slab->size_class], slab, window)
                      : NULL;

    arena->slab_used_bytes += block ? oct_classes[slab->size_class].size : 0;
    return block;
}

/* Blocks that share a word of their slab's bitmap. */
struct clump {
    uintptr_t number; /* of the block of bit 0, which need not be among them */
    uint64_t mask;
    size_t count;
};

struct clumps {
    size_t count;
    struct clump of[MOST_CLUMPS];
};

/* Gathers each run of neighbours into a clump, until there is no room for more, and returns how
 * many blocks that took. Where a run ends cannot be predicted, so that takes no branch. */
static size_t gather(const struct size_class *class, void *const *blocks, size_t count,
                     struct clumps *clumps)
{
    uint64_t reciprocal = class->reciprocal;
    uintptr_t low_bits = min_size(class->blocks, WORD_BITS) - 1;
    size_t i = 0;
    struct clump run = {.number = divide(blocks[0], reciprocal).quotient & ~low_bits};
    struct clump *last = clumps->of;

    for (; i < count && last < clumps->of + MOST_CLUMPS - 1; i++) {
        uintptr_t number = divide(blocks[i], reciprocal).quotient;
        uint64_t bit = bit_mask(number & low_bits);
        uint64_t is_new = (number & ~low_bits) != run.number, kept = is_new - 1;

        last += is_new;
        run = (struct clump){number & ~low_bits, run.mask & kept, run.count & (size_t)kept};
        if (UNLIKELY(run.mask & bit)) {
            store_relaxed(oct_freed_twice, blocks[i]);
            continue;
        }
        run.mask |= bit;
        run.count++;
        *last = run;
    }
    clumps->count = (size_t)(last - clumps->of) + 1;
    return i;
}

static size_t word_of(const struct size_class *class, const struct clump *clump)
{
    return (clump->number & (class->blocks - 1U)) / WORD_BITS;
}

/* The misses then overlap (batch-random-l). */
static void prefetch_slabs(const struct size_class *class, const struct clumps *clumps)
{
    for (const struct clump *clump = clumps->of; clump < clumps->of + clumps->count; clump++) {
        const struct span *slab = span_at((char *)(clump->number * class->size));

        __builtin_prefetch(&slab->lock, 1);
        __builtin_prefetch(&slab->free_bits[word_of(class, clump)], 1);
    }
}

static char *lowest_block(const struct size_class *class, uintptr_t number, uint64_t mask)
{
    return (char *)((number + lowest_bit(mask)) * class->size);
}

ALWAYS_INLINE void give_clump(struct arena *arena, unsigned size_class, struct span *slab,
                              struct clump clump)
{
    const struct size_class *class = &oct_classes[size_class];
    size_t word = word_of(class, &clump);
    uint64_t repeated = slab->free_bits[word] & clump.mask;

    if (UNLIKELY(repeated)) {
        store_relaxed(oct_freed_twice, lowest_block(class, clump.number, repeated));
        clump.mask &= ~repeated;
        clump.count -= count_bits(repeated);
    }
    slab_give_word(&arena->bins[size_class], slab, word, clump.mask, clump.count);
    arena_took_back(arena, slab, clump.count * class->size);
}

/* Gives back those clumps that are the locked arena's, and leaves the others. */
static void give_own(struct arena *arena, unsigned size_class, struct clumps *clumps)
{
    const struct size_class *class = &oct_classes[size_class];
    struct clump *others = clumps->of, *end = clumps->of + clumps->count;

    for (const struct clump *clump = clumps->of; clump < end; clump++) {
        char *first = (char *)(clump->number * class->size);
        struct lock *owner =
            kind_at(first) == size_class ? load_relaxed(span_at(first)->lock) : NULL;

        if (LIKELY(owner == &arena->pool.lock))
            give_clump(arena, size_class, slab_at(first, size_class), *clump);
        else if (owner)
            *others++ = *clump;
        else
            store_relaxed(oct_freed_twice, lowest_block(class, clump->number, clump->mask));
    }
    clumps->count = (size_t)(others - clumps->of);
}

/* A block that was freed twice may have lost its slab by now; any arena will do to find that. */
struct arena *oct_small_owner(const void *block, unsigned size_class)
{
    struct lock *owner = kind_at(block) == size_class ? load_relaxed(span_at(block)->lock) : NULL;

    return owner && distance(oct_arenas, owner) < sizeof oct_arenas
               ? CONTAINER_OF(owner, struct arena, pool.lock)
               : this_arena();
}

/* A batch that is all one arena's takes its lock once. */
void oct_small_give(unsigned size_class, void *const *blocks, size_t count)
{
    const struct size_class *class = &oct_classes[size_class];
    struct arena *locked = count > 0 ? oct_small_owner(blocks[0], size_class) : this_arena();
    struct clumps clumps;

    arena_lock(locked);
    for (size_t done = 0; done < count;) {
        done += gather(class, blocks + done, count - done, &clumps);
        prefetch_slabs(class, &clumps);
        while (clumps.count > 0) {
            struct arena *arena =
                oct_small_owner((char *)(clumps.of[0].number * class->size), size_class);

            if (arena != locked) {
                oct_arena_unlock(locked);
                arena_lock(locked = arena);
            }
            give_own(arena, size_class, &clumps);
        }
    }
    oct_arena_unlock(locked);
}

/* The batch goes to the arena of its first block: from a consumer, back to the producer. */
bool oct_small_flush(unsigned size_class, void *const *blocks, size_t count)
{
    struct arena *arena = oct_small_owner(blocks[0], size_class);

    arena_lock(arena);
    bool kept = depot_push(arena, size_class, blocks, count);
    oct_arena_unlock(arena);
    if (!kept)
        oct_small_give(size_class, blocks, count);
    return kept;
}

/* The array leaves the depot, since giving takes other arenas' locks. */
void oct_small_drain(struct arena *arena, unsigned size_class)
{
    struct depot *depot = &arena->depots[size_class];

    if (load_relaxed(depot->count) == 0)
        return;
    arena_lock(arena);
    void **blocks = depot->blocks;
    size_t count = load_relaxed(depot->count);
    depot->blocks = NULL;
    store_relaxed(depot->count, 0);
    arena->depot_bytes -= count * oct_classes[size_class].size;
    oct_arena_unlock(arena);
    oct_small_give(size_class, blocks, count);
    oct_meta_free(blocks);
}

bool oct_small_is_in_slab(const void *block, unsigned size_class)
{
    struct span *slab = oct_map_lock_span(block);
    bool is_free =
        !slab || slab->size_class != size_class || slab_is_free(slab, slab_index(slab, block));
    if (slab)
        lock_release(load_relaxed(slab->lock));
    return is_free;
}

static bool depot_holds(struct arena *arena, unsigned size_class, const void *block)
{
    const struct depot *depot = &arena->depots[size_class];
    size_t left = load_relaxed(depot->count);

    if (left == 0)
        return false;
    arena_lock(arena);
    for (left = load_relaxed(depot->count); left > 0 && depot->blocks[left - 1] != block;)
        left--;
    oct_arena_unlock(arena);
    return left > 0;
}

/* This thread's own depot is drained, so that the next look need not search it. */
bool oct_small_is_free(const void *block, unsigned size_class)
{
    oct_small_drain(this_arena(), size_class);
    FOR_EACH_ARENA (arena)
        if (depot_holds(arena, size_class, block))
            return true;
    return oct_small_is_in_slab(block, size_class);
}
