/* The bad frees that even the fast build catches. */
#include "test.h"

#include <octavo.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>

#define DOUBLE_FREE  "octavo: double-free"
#define INVALID_FREE "octavo: invalid-free"

static void free_twice(size_t size)
{
    void *block = oct_malloc(size);
    oct_free(block);
    oct_free(block);
}

static void free_a_b_a(size_t size)
{
    void *a = oct_malloc(size);
    void *b = oct_malloc(size);
    oct_free(a);
    oct_free(b);
    oct_free(a);
}

static void a_small_block_twice(void)
{
    free_twice(24);
}

static void a_large_block_twice(void)
{
    free_twice(100 * KIB);
}

/* Its memory may be the system's again by then, and the address merely wild. */
static void a_huge_block_twice(void)
{
    free_twice(256 * MIB);
}

static void small_a_b_a(void)
{
    free_a_b_a(24);
}

static void segment_sized_a_b_a(void)
{
    free_a_b_a(OCT_SEGMENT_SIZE);
}

static void large_a_b_a(void)
{
    free_a_b_a(100 * KIB);
}

/* By the second free the block has left the thread's cache; the report may wait until it does so
 * again. */
static void twice_with_many_frees_between(void)
{
    static void *blocks[100000];
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        blocks[i] = oct_malloc(40);
    for (size_t i = 0; i < COUNT_OF(blocks); i += 2)
        oct_free(blocks[i]);
    oct_free(blocks[1000]);
    oct_malloc_trim(0);
}

static void after_realloc_moved_it(void)
{
    void *block = oct_malloc(24);
    CHECK(oct_realloc(block, 4000) != block);
    oct_free(block);
}

static void inside_a_small_block(void)
{
    oct_free((char *)oct_malloc(100) + 16);
}

static void one_byte_into_a_block(void)
{
    oct_free((char *)oct_malloc(10) + 1);
}

static void inside_a_large_block(void)
{
    oct_free((char *)oct_malloc(100 * KIB) + 16);
}

static void at_a_later_segment_of_a_large_block(void)
{
    oct_free((char *)oct_malloc(100 * KIB) + 2 * OCT_SEGMENT_SIZE);
}

static void realloc_inside_a_block(void)
{
    oct_realloc((char *)oct_malloc(100) + 16, 50);
}

static void on_the_stack(void)
{
    _Alignas(16) char local[64] = "";
    if (!OCT_OVERRIDE)
        test_unsupported("the system's malloc may be in use, and is asked to judge");
    oct_free(local + 16);
}

static void in_static_data(void)
{
    static _Alignas(16) char global[64];
    oct_free(global + 16);
}

static void in_forbidden_memory(void)
{
    oct_free((char *)mmap(NULL, MIB, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + 64 * KIB);
}

static void at_the_top_of_the_address_space(void)
{
    oct_free((void *)(UINTPTR_MAX - 15));
}

static void free_a_small_block_twice_and_go_on(void)
{
    free_twice(24);
    CHECK(oct_malloc(24) != oct_malloc(24));
    CHECK_EQUAL(oct_check_heap(), 0);
}

static void on_error_continue_reports_and_drops_the_call(void)
{
    CHECK_EQUAL(oct_set_option("on_error", "continue"), 0);
    CHECK_EQUAL(oct_set_option("exit_code", "0"), 0);
    CHECK(strstr(test_stderr_of(free_a_small_block_twice_and_go_on), DOUBLE_FREE));
}

static enum oct_error handled_error = OCT_ERROR_LEAK;

static int handle(enum oct_error error, const void *address)
{
    handled_error = error;
    return address != NULL;
}

static void a_handler_can_take_the_error(void)
{
    CHECK(oct_set_error_handler(handle) == NULL);
    CHECK_EQUAL(strlen(test_stderr_of(free_a_small_block_twice_and_go_on)), 0);
    CHECK_EQUAL(handled_error, OCT_ERROR_DOUBLE_FREE);
}

static void writing_to_freed_blocks_cannot_harm_the_fast_heap(void)
{
    if (test_is_checking())
        test_unsupported("checking reports it");
    for (int i = 0; i < 5000; i++) {
        size_t size = test_random_size(20 * KIB);
        void *block = oct_malloc(size);
        oct_free(block);
        memset(block, 0xff, size);
    }
    CHECK_EQUAL(oct_check_heap(), 0);
}

static void *handed[200];

/* Frees the blocks up to `last`, then the one before it again. */
static void *free_handed_blocks(void *last)
{
    for (void **block = handed; block <= (void **)last; block++)
        oct_free(*block);
    oct_free(((void **)last)[-1]);
    CHECK(handled_error != OCT_ERROR_LEAK);
    return NULL;
}

/* A thread's first frees take another way than its later ones. */
static void a_b_a_at_any_point_in_a_threads_life(void)
{
    oct_set_error_handler(handle);
    for (size_t last = 1; last < COUNT_OF(handed); last++) {
        pthread_t thread;
        for (size_t i = 0; i <= last; i++)
            handed[i] = oct_malloc(24);
        handled_error = OCT_ERROR_LEAK;
        CHECK_EQUAL(pthread_create(&thread, NULL, free_handed_blocks, &handed[last]), 0);
        pthread_join(thread, NULL);
    }
}

int main(void)
{
    RUN_ABORTING(a_small_block_twice, DOUBLE_FREE);
    RUN_ABORTING(a_large_block_twice, DOUBLE_FREE);
    RUN_ABORTING(a_huge_block_twice, "-free");
    RUN_ABORTING(small_a_b_a, DOUBLE_FREE);
    RUN_ABORTING(segment_sized_a_b_a, DOUBLE_FREE);
    RUN_ABORTING(large_a_b_a, DOUBLE_FREE);
    RUN_ABORTING(twice_with_many_frees_between, DOUBLE_FREE);
    RUN_ABORTING(after_realloc_moved_it, DOUBLE_FREE);
    RUN_ABORTING(inside_a_small_block, INVALID_FREE);
    RUN_ABORTING(one_byte_into_a_block, INVALID_FREE);
    RUN_ABORTING(inside_a_large_block, INVALID_FREE);
    RUN_ABORTING(at_a_later_segment_of_a_large_block, INVALID_FREE);
    RUN_ABORTING(realloc_inside_a_block, INVALID_FREE);
    RUN_ABORTING(on_the_stack, INVALID_FREE);
    RUN_ABORTING(in_static_data, INVALID_FREE);
    RUN_ABORTING(in_forbidden_memory, INVALID_FREE);
    RUN_ABORTING(at_the_top_of_the_address_space, INVALID_FREE);
    RUN(on_error_continue_reports_and_drops_the_call);
    RUN(a_handler_can_take_the_error);
    RUN(writing_to_freed_blocks_cannot_harm_the_fast_heap);
    RUN(a_b_a_at_any_point_in_a_threads_life);
}
