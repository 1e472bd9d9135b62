/* What the checker costs each thread: its quarantine, and its stack. */
#include "test.h"

#include <octavo-system.h>
#include <pthread.h>
#include <string.h>

#define THREADS    1000
#define STACK_SIZE (256 * KIB)
#define PAINT      0x5A

static pthread_barrier_t all_done, measured;

static void churn(size_t rounds, size_t largest)
{
    for (size_t i = 0; i < rounds; i++) {
        size_t size = test_random_size(largest);
        oct_free(memset(oct_malloc(size), 1, size));
    }
}

static void *churn_and_sleep(void *unused)
{
    churn(3000, 16 * KIB);
    pthread_barrier_wait(&all_done);
    pthread_barrier_wait(&measured);
    return unused;
}

/* Each thread's stack, site cache and shadow records are not free memory, and get 64K. */
static void a_thousand_quarantines_share_the_budget(void)
{
    static pthread_t threads[THREADS];
    size_t before = test_resident_bytes();
    pthread_attr_t attributes;
    test_need_true_pages();
    if (OCT_OS_WINDOWS)
        test_unsupported("Wine keeps a megabyte resident for each thread");
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    pthread_barrier_init(&all_done, NULL, THREADS + 1);
    pthread_barrier_init(&measured, NULL, THREADS + 1);
    for (size_t i = 0; i < THREADS; i++)
        CHECK_EQUAL(pthread_create(&threads[i], &attributes, churn_and_sleep, NULL), 0);
    pthread_barrier_wait(&all_done);
    CHECK_AT_MOST(test_resident_bytes() - before, 48 * MIB + THREADS * 64 * KIB);
    pthread_barrier_wait(&measured);
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

static _Alignas(4096) char stack[STACK_SIZE];
static void *blocks[20000];

/* Makes no call but to the allocator, and returns the stack that those used. */
static void *measure_stack(void *unused)
{
    const char *top = __builtin_frame_address(0);
    size_t untouched = 0;
    (void)unused;
    for (size_t round = 0; round < 3; round++) {
        for (size_t i = 0; i < COUNT_OF(blocks); i++)
            blocks[i] = oct_malloc(i % 500 ? (size_t)16 << i % 9 : 20000 + i * 50);
        for (size_t i = 0; i < COUNT_OF(blocks); i++)
            oct_free(blocks[i * 7919 % COUNT_OF(blocks)]);
    }
    while (stack[untouched] == PAINT)
        untouched++;
    return (void *)(top - (stack + untouched));
}

static void malloc_and_free_use_2k_of_stack(void)
{
    pthread_attr_t attributes;
    pthread_t thread;
    void *used = NULL;
#ifdef __OPTIMIZE__
    if (test_is_emulated() || test_is_under_tsan())
#endif
        test_unsupported("frames are larger in this build");
    if (!OCT_OS_LINUX)
        test_unsupported("the system's unwinder takes more");
    oct_free(oct_malloc(1)); /* the loader's lazy binding takes more */
    memset(stack, PAINT, sizeof stack);
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, stack, sizeof stack);
    CHECK_EQUAL(pthread_create(&thread, &attributes, measure_stack, NULL), 0);
    pthread_join(thread, &used);
    CHECK_AT_MOST((size_t)used, 2 * KIB);
}

int main(void)
{
    RUN(a_thousand_quarantines_share_the_budget);
    RUN(malloc_and_free_use_2k_of_stack);
    return 0;
}
