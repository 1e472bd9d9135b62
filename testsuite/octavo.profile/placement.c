/* A small sample is a block like any other of its class, in all that a program can see. */
#include "test.h"

#include <octavo.h>

#include <pthread.h>

static const size_t sizes[] = {1, 48, 200, 512, 1000, 1500, 2048, 3000, 4096, 5000, 6000, 8192};

static void *blocks[1 << 15];

static struct oct_zone_stats default_stats(void)
{
    struct oct_zone_stats stats;

    oct_zone_get_stats(NULL, &stats);
    return stats;
}

static void sample_every_block(void)
{
    CHECK_EQUAL(oct_set_option("profile_rate", "1"), 0);
    CHECK_EQUAL(oct_profile_write(NULL), 0);
}

static void samples_take_no_extra_room(void)
{
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        size_t size = oct_good_size(sizes[i]), before = default_stats().held_bytes;
        size_t count = size > 500 ? 32 * MIB / size : 100000;

        for (size_t made = 0; made < count; made++)
            CHECK(oct_malloc(sizes[i]));
        CHECK_AT_MOST(default_stats().held_bytes - before, count * size + 512 * KIB);
    }
}

static void freed_samples_give_their_room_back(void)
{
    sample_every_block();

    size_t before = default_stats().held_bytes;
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        CHECK(blocks[i] = oct_malloc(1000));
    test_shuffle(blocks, COUNT_OF(blocks));
    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        oct_free(blocks[i]);
        if (i % 1000 == 0)
            oct_malloc_trim(0);
    }
    CHECK_AT_MOST(default_stats().held_bytes, before + 8 * KIB);
}

static int is_wanted(const struct oct_block *block, void *wanted)
{
    return block->start == wanted;
}

static size_t used_in_classes(void)
{
    struct oct_stats stats;
    size_t used = 0;

    oct_get_stats(&stats);
    for (size_t i = 0; i < OCT_CLASS_COUNT; i++)
        used += stats.classes[i].used_blocks;
    return used;
}

static void samples_are_measured_found_and_counted(void)
{
    sample_every_block();
    for (size_t i = 0; i < 5 * COUNT_OF(sizes); i++) {
        size_t size = oct_good_size(sizes[i / 5]), used = used_in_classes();
        char *block = blocks[i] = oct_malloc(sizes[i / 5]);
        struct oct_block found;

        CHECK_EQUAL((uintptr_t)block % size, 0);
        CHECK_EQUAL(oct_malloc_usable_size(block), size);
        CHECK(oct_block_at(block + size - 1, &found) && found.start == block && found.size == size);
        CHECK(oct_zone_of(block) == oct_default_zone());
        CHECK_EQUAL(oct_walk(is_wanted, block), 1);
        CHECK_EQUAL(used_in_classes(), used + 1);
        CHECK(oct_realloc(block, size) == block);
    }
    for (size_t i = 0; i < 5 * COUNT_OF(sizes); i++) {
        oct_free(blocks[i]);
        CHECK_EQUAL(oct_walk(is_wanted, blocks[i]), 0);
    }
    CHECK_EQUAL(oct_check_heap(), 0);
}

static int last_error = -1;

static int note_error(enum oct_error error, const void *address)
{
    (void)address;
    last_error = (int)error;
    return 1;
}

static void bad_frees_of_samples_are_reported(void)
{
    sample_every_block();
    oct_set_error_handler(note_error);

    char *block = oct_malloc(100);
    oct_free(test_opaque(block + 16));
    CHECK_EQUAL(last_error, OCT_ERROR_INVALID_FREE);

    void *again = test_opaque(block);
    oct_free(block);
    oct_free(again);
    CHECK_EQUAL(last_error, OCT_ERROR_DOUBLE_FREE);
    CHECK_EQUAL(oct_check_heap(), 0);
}

/* Each block starts with its size, and any thread may free it. */
static void *trade(void *seed)
{
    test_seed((uintptr_t)seed);
    for (size_t step = 0; step < test_scaled(100000); step++) {
        size_t size = sizeof size + test_random_size(8 * KIB);
        size_t *block = oct_realloc(oct_malloc(test_random_size(8 * KIB)), size);

        CHECK(block);
        *block = size;
        test_fill(block + 1, size - sizeof size, size);
        block = __atomic_exchange_n(&blocks[test_random_below(500)], block, __ATOMIC_ACQ_REL);
        CHECK(!block || test_is_filled(block + 1, *block - sizeof size, *block));
        oct_free(block);
        if (step % 5000 == 0)
            oct_malloc_trim(0);
    }
    return NULL;
}

static void threads_free_each_others_samples(void)
{
    pthread_t threads[3];

    CHECK_EQUAL(oct_set_option("profile_rate", "4K"), 0);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        CHECK(pthread_create(&threads[i], NULL, trade, (void *)(i + 1)) == 0);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        pthread_join(threads[i], NULL);
    CHECK_EQUAL(oct_check_heap(), 0);
}

int main(void)
{
    RUN(samples_take_no_extra_room);
    RUN(freed_samples_give_their_room_back);
    RUN(samples_are_measured_found_and_counted);
    RUN(bad_frees_of_samples_are_reported);
    RUN(threads_free_each_others_samples);
    return 0;
}
