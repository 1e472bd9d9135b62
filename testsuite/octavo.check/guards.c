/* One stray byte is found at every size and in every sort of block, and correct use never is. */
#include "faults.h"

#include <pthread.h>
#include <stdatomic.h>

static size_t next_size(size_t size)
{
    bool near_power = (size + 32) % 512 < 64 && size < 17 * KIB;
    return size < 600 || near_power ? size + 1 : size + (size < 17 * KIB ? 31 : size);
}

static void check_both_ends(oct_zone *zone, size_t size, size_t alignment)
{
    for (int side = 0; side < 3; side++) {
        char *block = oct_zone_memalign(zone, alignment, size);
        CHECK(block && (uintptr_t)block % alignment == 0);
        memset(block, 0x55, size);
        if (side < 2)
            block[side ? (ptrdiff_t)size : -1] = 0;
        oct_zone_free(zone, block);
        if (side < 2)
            CHECK_FAULT(side ? OCT_ERROR_OVERRUN : OCT_ERROR_UNDERRUN,
                        side ? block + size : block - 1);
        CHECK_NO_FAULT();
    }
}

static void every_size_of_plain_block(void)
{
    catch_faults();
    for (size_t size = 0; size < 5 * MIB; size = next_size(size))
        check_both_ends(NULL, size, 16);
    for (size_t size = 1; size <= 4 * MIB; size *= 2) {
        check_both_ends(NULL, size, 16);
        check_both_ends(NULL, size, size);
        check_both_ends(NULL, 1, size);
    }
}

/* The block may have been cut down from the largest of its class. */
static void anywhere_in_a_small_blocks_guard(void)
{
    catch_faults();
    for (size_t size = 1, slot = 16; size <= 510; size++, slot *= size + 2 > slot ? 2 : 1) {
        for (size_t at = size; at < 512; at += 1 + test_random_below(8)) {
            char *block = at < slot ? oct_calloc(1, size) : oct_realloc(oct_calloc(1, 510), size);
            CHECK(test_is_zero(block, size));
            block[at] = 0;
            oct_free(block);
            CHECK_EQUAL(caught.count--, 1);
            CHECK(caught.address == block + at);
        }
    }
}

static void every_slot_of_a_segment(void)
{
    static char *blocks[1200];
    catch_faults();
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        blocks[i] = oct_malloc(14);
    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        blocks[i][-1] = 0;
        oct_free(blocks[i]);
        CHECK_FAULT(OCT_ERROR_UNDERRUN, blocks[i] - 1);
    }
}

static void every_sort_of_zone(void)
{
    static char buffer[64 * KIB];
    const struct oct_zone_config configs[] = {
        {.flags = 0},
        {.flags = OCT_ZONE_NO_FREE},
        {.flags = OCT_ZONE_EXACT},
        {.parent = oct_zone_create(0, 0)},
        {.capacity = MIB},
        {.capacity = sizeof buffer, .buffer = buffer},
    };
    catch_faults();
    for (size_t i = 0; i < COUNT_OF(configs); i++) {
        oct_zone *zone = oct_zone_create_with(&configs[i]);
        for (size_t size = 0; size < 20000; size += 1 + size / 16)
            check_both_ends(zone, size, 16);
        oct_zone_destroy(zone);
        CHECK_NO_FAULT();
    }
}

static void the_guard_follows_a_resize(void)
{
    catch_faults();
    for (int round = 0; round < 2000; round++) {
        size_t before = 1 + test_random_size(100 * KIB), after = 1 + test_random_size(100 * KIB);
        char *block = oct_malloc(before);
        test_fill(block, before, 1);
        block = oct_realloc(block, after);
        CHECK(test_is_filled(block, before < after ? before : after, 1));
        CHECK_EQUAL(oct_malloc_usable_size(block), after);
        memset(block, 0, after);
        CHECK_NO_FAULT();
        block[after] = 0;
        oct_free(block);
        CHECK_FAULT(OCT_ERROR_OVERRUN, block + after);
    }
}

static void a_write_to_a_freed_block_is_found_before_reuse(void)
{
    catch_faults();
    for (size_t size = 1; size < 100 * KIB; size *= 3) {
        char *block = oct_malloc(size), *target = block + size % 4000 - 1;
        oct_free(block);
        *target = 0;
        for (int i = 0; i < 2000; i++)
            oct_free(oct_malloc(size));
        CHECK_FAULT(OCT_ERROR_USE_AFTER_FREE, target);
    }
}

static void a_write_to_a_freed_block_is_found_when_its_segment_ends(void)
{
    static char *blocks[10000];
    catch_faults();
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        blocks[i] = oct_malloc(100);
    for (size_t i = 0; i < COUNT_OF(blocks); i += 2)
        oct_free(blocks[i]);
    blocks[5000][7] = 0;
    for (size_t i = 1; i < COUNT_OF(blocks); i += 2)
        oct_free(blocks[i]);
    oct_malloc_trim(0);
    oct_free(oct_malloc(1));
    CHECK_FAULT(OCT_ERROR_USE_AFTER_FREE, blocks[5000] + 7);
}

static void the_last_256_blocks_of_a_class_are_held_back(void)
{
    static void *live[5000], *freed[256];
    size_t count = 0, frees = 0;
    for (int burst = 0; burst < 200; burst++) {
        for (size_t n = test_random_size(1000); n > 0 && count < COUNT_OF(live); n--) {
            live[count] = oct_malloc(40);
            for (size_t i = 0; i < COUNT_OF(freed); i++)
                CHECK(freed[i] != live[count]);
            count++;
        }
        for (size_t n = test_random_size(1000); n > 0 && count > 0; n--)
            oct_free(freed[frees++ % COUNT_OF(freed)] = live[--count]);
    }
}

static void a_destroyed_child_does_not_lift_its_parents_limit(void)
{
    oct_zone *parent = oct_zone_create_with(&(struct oct_zone_config){.limit = 16 * KIB});
    oct_zone *child = oct_zone_create_with(&(struct oct_zone_config){.parent = parent});
    struct oct_zone_stats stats;
    while (oct_zone_malloc(parent, 100))
        continue;
    for (int i = 0; i < 1000; i++)
        CHECK(oct_zone_malloc(child, 100));
    oct_zone_destroy(child);
    while (oct_zone_malloc(parent, 100))
        continue;
    oct_zone_get_stats(parent, &stats);
    CHECK_AT_MOST(stats.live_bytes, 16 * KIB);
}

static void new_memory_is_junk(void)
{
    for (size_t size = 1; size <= 4 * KIB; size = next_size(size)) {
        unsigned char *block = oct_malloc(size);
        for (size_t i = 0; i < size; i++)
            CHECK(block[i] >= 0xC1 && block[i] % 2 == 1);
        oct_free(memset(block, 0, size));
    }
}

static atomic_bool finished;

static void *churn(void *seed)
{
    void *blocks[64] = {0};
    test_seed((uintptr_t)seed);
    while (!finished) {
        void **block = &blocks[test_random_below(COUNT_OF(blocks))];
        size_t size = test_random_size(20000);
        *block = oct_realloc(*block, size);
        if (*block)
            memset(*block, 0, size);
    }
    return NULL;
}

static void a_heap_check_beside_busy_threads_finds_nothing(void)
{
    pthread_t threads[2];
    catch_faults();
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        CHECK_EQUAL(pthread_create(&threads[i], NULL, churn, (void *)i), 0);
    oct_set_option("check_every", "200");
    for (size_t start = oct_mark(); oct_mark() - start < (test_is_emulated() ? 10000 : 100000);)
        sched_yield();
    finished = true;
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        pthread_join(threads[i], NULL);
    CHECK_NO_FAULT();
}

static void guard_pages_for_many_blocks(void)
{
    static char *blocks[70000];
    if (test_is_emulated())
        test_unsupported("an emulator has no guard markers");
    oct_set_option("guard", "page");
    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        CHECK((blocks[i] = oct_malloc(32)));
        if (test_is_readable(blocks[i] + 32))
            test_unsupported("this kernel limits the number of guard pages");
    }
    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        oct_free(blocks[i]);
        CHECK(!test_is_readable(blocks[i]));
    }
}

static void guard_pages_leave_no_trace(void)
{
    oct_set_option("guard", "page");
    for (int round = 0; round < 30; round++) {
        oct_zone *zone = round % 3 ? oct_zone_create(0, 0) : NULL;
        size_t size = 16 * (1 + test_random_size(2000));
        char *block = oct_zone_realloc(zone, oct_zone_calloc(zone, 1, 10), size);
        CHECK(test_is_zero(block, 10) && test_is_readable(block + size - 1) &&
              !test_is_readable(block + size));
        if (round % 3 == 0)
            oct_free(block);
        else
            (round % 3 == 1 ? oct_zone_reset : oct_zone_destroy)(zone);
    }
    oct_set_option("guard", "bytes");
    oct_malloc_trim(SIZE_MAX);
    for (int i = 0; i < 2000; i++)
        memset(oct_malloc(4000), 1, 4000);
    CHECK_EQUAL(oct_check_heap(), 0);
}

int main(void)
{
    RUN(every_size_of_plain_block);
    RUN(anywhere_in_a_small_blocks_guard);
    RUN(every_slot_of_a_segment);
    RUN(every_sort_of_zone);
    RUN(the_guard_follows_a_resize);
    RUN(a_write_to_a_freed_block_is_found_before_reuse);
    RUN(a_write_to_a_freed_block_is_found_when_its_segment_ends);
    RUN(the_last_256_blocks_of_a_class_are_held_back);
    RUN(a_destroyed_child_does_not_lift_its_parents_limit);
    RUN(new_memory_is_junk);
    RUN(a_heap_check_beside_busy_threads_finds_nothing);
    RUN(guard_pages_for_many_blocks);
    RUN(guard_pages_leave_no_trace);
    return 0;
}
