/* Seeded random calls against a simple model: a table of the live blocks, their sizes and their
 * contents. TEST_SEED in the environment picks other sequences. */
#include "test.h"

#include <octavo.h>
#include <stdlib.h>

/* Only the ends of a large block are written. Overlap shows in the audit. */
enum {
    SLOTS = 2000,
    AUDITS = 10,
    END_BYTES = 200
};

static struct slot {
    char *block;
    size_t size, tag;
} slots[SLOTS];

static size_t blocks_at_start;

static size_t head_of(size_t size)
{
    return size < END_BYTES ? size : END_BYTES;
}

static size_t tail_of(size_t size)
{
    return head_of(size - head_of(size));
}

static void record(struct slot *slot, char *block, size_t size)
{
    CHECK(block && (uintptr_t)block % 16 == 0);
    CHECK_AT_MOST(size, oct_malloc_usable_size(block));
    *slot = (struct slot){block, size, (size_t)test_random()};
    test_fill(block, head_of(size), slot->tag);
    test_fill(block + size - tail_of(size), tail_of(size), slot->tag);
}

/* Checks the part of the slot's contents that lies in the first KEPT bytes of BLOCK. */
static void verify(const struct slot *slot, const char *block, size_t kept)
{
    size_t size = slot->size;
    CHECK(test_is_filled(block, head_of(kept < size ? kept : size), slot->tag));
    if (kept >= size)
        CHECK(test_is_filled(block + size - tail_of(size), tail_of(size), slot->tag));
}

static void allocate(struct slot *slot, size_t size)
{
    size_t alignment = (size_t)1 << test_random_below(18);
    char *block = NULL;
    switch (test_random_below(8)) {
    case 0:
        block = oct_calloc(1, size);
        CHECK(block && test_is_zero(block, size));
        break;
    case 1:
        block = oct_aligned_alloc(alignment, size);
        CHECK_EQUAL((uintptr_t)block % alignment, 0);
        break;
    case 2:
        block = oct_realloc(NULL, size);
        break;
    default:
        block = oct_malloc(size);
    }
    record(slot, block, size);
}

static void release(struct slot *slot)
{
    verify(slot, slot->block, slot->size);
    oct_free(slot->block);
    slot->block = NULL;
}

static void resize(struct slot *slot, size_t size, bool in_place)
{
    char *block = (in_place ? oct_resize_in_place : oct_realloc)(slot->block, size);
    if (in_place && !block) {
        CHECK(size > slot->size);
        return;
    }
    CHECK(block && (!in_place || block == slot->block));
    verify(slot, block, size);
    record(slot, block, size);
}

static int by_address(const void *left, const void *right)
{
    uintptr_t a = (uintptr_t)((const struct slot *)left)->block;
    uintptr_t b = (uintptr_t)((const struct slot *)right)->block;
    return (a > b) - (a < b);
}

static int count_block(const struct oct_block *block, void *count)
{
    (void)block;
    ++*(size_t *)count;
    return 0;
}

static size_t blocks_in_walk(void)
{
    size_t count = 0;
    CHECK_EQUAL(oct_walk(count_block, &count), 0);
    return count;
}

static void audit(void)
{
    qsort(slots, SLOTS, sizeof *slots, by_address);
    size_t live = blocks_at_start;
    uintptr_t end = 0;
    for (const struct slot *slot = slots; slot < slots + SLOTS; slot++) {
        if (!slot->block)
            continue;
        live++;
        CHECK((uintptr_t)slot->block >= end);
        end = (uintptr_t)slot->block + (slot->size ? oct_malloc_usable_size(slot->block) : 1);
        verify(slot, slot->block, slot->size);
        struct oct_block found;
        CHECK(oct_block_at(slot->block + slot->size / 2, &found) && found.start == slot->block);
    }
    struct oct_stats stats;
    oct_get_stats(&stats);
    CHECK_EQUAL(stats.live_blocks, live);
    CHECK_EQUAL(blocks_in_walk(), live);
    CHECK_EQUAL(oct_check_heap(), 0);
}

static void step(size_t largest, bool filling)
{
    struct slot *slot = &slots[test_random_below(SLOTS)];
    size_t size = test_random_size(largest);
    size_t choice = test_random_below(8);
    if (!slot->block) {
        if (filling || choice == 0)
            allocate(slot, size);
    } else if (choice == 0) {
        resize(slot, size + 1, true);
    } else if (choice == 1) {
        resize(slot, size + 1, false);
    } else if (choice == 2) {
        resize(slot, slot->size + size / 16 + 1, false);
    } else {
        release(slot);
    }
}

/* The heap fills and drains by turns. */
static void run_model(size_t largest, size_t steps)
{
    const char *seed = getenv("TEST_SEED");
    test_seed(largest + (seed ? strtoull(seed, NULL, 0) << 32 : 0));
    blocks_at_start = blocks_in_walk();
    for (int round = 0; round < AUDITS; round++) {
        for (size_t i = 0; i < steps / AUDITS; i++)
            step(largest, round % 3 != 2);
        if (round % 4 == 3)
            oct_malloc_trim(0);
        audit();
    }
    for (struct slot *slot = slots; slot < slots + SLOTS; slot++)
        if (slot->block)
            release(slot);
    audit();
}

static void small_blocks(void)
{
    run_model(OCT_SEGMENT_SIZE, 200000);
}

static void mixed_blocks(void)
{
    run_model(256 * KIB, 100000);
}

static void very_large_blocks(void)
{
    run_model(sizeof(void *) == 8 ? 16 * MIB : 2 * MIB, 10000);
}

int main(void)
{
    RUN(small_blocks);
    RUN(mixed_blocks);
    RUN(very_large_blocks);
}
