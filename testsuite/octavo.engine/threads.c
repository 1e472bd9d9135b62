/* Threads: caches, frees from elsewhere, thread exit and fork. */
#include "test.h"

#include <octavo.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    WORKERS = 4,
    STAMP_BYTES = 32
};

static _Atomic(void *) exchange[1024];
static atomic_bool stopping;

static pthread_t start(void *(*body)(void *), uintptr_t argument)
{
    pthread_t thread;
    CHECK_EQUAL(pthread_create(&thread, NULL, body, (void *)argument), 0);
    return thread;
}

static void join(pthread_t thread)
{
    CHECK_EQUAL(pthread_join(thread, NULL), 0);
}

static struct oct_stats stats_now(void)
{
    struct oct_stats stats;
    oct_get_stats(&stats);
    return stats;
}

/* A block given to two owners at once ends up with the stamp of one, or wiped. */
static void *stamped(size_t size)
{
    size_t *block = oct_malloc(sizeof *block + STAMP_BYTES + size);
    CHECK(block);
    *block = (size_t)test_random();
    test_fill(block + 1, STAMP_BYTES, *block);
    return block;
}

static void free_stamped(size_t *block)
{
    if (!block)
        return;
    CHECK(test_is_filled(block + 1, STAMP_BYTES, *block));
    ++*block;
    oct_free(block);
}

/* Swaps new blocks for ones that any thread may have made. */
static void trade(int times)
{
    while (times-- > 0) {
        void *block = stamped(test_random_size(times % 64 ? 2 * KIB : MIB));
        free_stamped(atomic_exchange(&exchange[test_random_below(COUNT_OF(exchange))], block));
    }
}

static void *trade_until_stopped(void *seed)
{
    test_seed((uintptr_t)seed);
    do
        trade(5000);
    while (!stopping);
    return NULL;
}

static void empty_the_exchange(void)
{
    for (size_t i = 0; i < COUNT_OF(exchange); i++)
        free_stamped(atomic_exchange(&exchange[i], NULL));
}

static void while_others_trade(void (*action)(void), int times)
{
    size_t before = stats_now().live_blocks;
    pthread_t workers[WORKERS];
    for (size_t i = 0; i < WORKERS; i++)
        workers[i] = start(trade_until_stopped, i + 1);
    while (times-- > 0)
        action();
    stopping = true;
    for (size_t i = 0; i < WORKERS; i++)
        join(workers[i]);
    empty_the_exchange();
    CHECK_EQUAL(oct_check_heap(), 0);
    /* libc keeps a block or two with each thread stack that it caches. */
    CHECK_AT_MOST(stats_now().live_blocks, before + 2 * WORKERS);
}

static void trade_a_little(void)
{
    trade(1000);
}

static void any_thread_frees_any_block(void)
{
    while_others_trade(trade_a_little, 200);
}

static int ignore_block(const struct oct_block *block, void *context)
{
    (void)block;
    (void)context;
    return 0;
}

static void inspect_and_trim(void)
{
    struct oct_block found;
    void *mine = oct_malloc(100);
    CHECK(stats_now().mapped_bytes > 0);
    CHECK_EQUAL(oct_walk(ignore_block, NULL), 0);
    oct_malloc_trim(0);
    oct_block_at(exchange[0], &found);
    CHECK(oct_block_at(mine, &found));
    oct_free(mine);
}

static void inspection_is_safe_under_load(void)
{
    while_others_trade(inspect_and_trim, 100);
}

static void fork_and_use_the_heap(void)
{
    pid_t child = fork();
    CHECK(child >= 0);
    if (child == 0) {
        alarm(60);
        empty_the_exchange();
        trade(300);
        stopping = true;
        /* Neither can start a thread in the child of a threaded fork. */
        if (!test_is_emulated() && !test_is_under_tsan())
            join(start(trade_until_stopped, 9));
        oct_malloc_trim(0);
        _exit(oct_check_heap() != 0);
    }
    int status = -1;
    CHECK_EQUAL(waitpid(child, &status, 0), child);
    CHECK_EQUAL(status, 0);
}

static void fork_under_load(void)
{
    while_others_trade(fork_and_use_the_heap, 20);
}

static void warm_calls_take_no_lock_and_no_system_call(void)
{
    if (test_is_checking())
        test_unsupported("checking has a shared quarantine");
    join(start(test_do_nothing, 0));
    struct oct_stats before = {0};
    size_t locks_to_read_stats = 0;
    for (int pass = 0; pass < 2; pass++) {
        size_t earlier = stats_now().locks_taken;
        before = stats_now();
        locks_to_read_stats = before.locks_taken - earlier;
        for (size_t size = 1; size <= OCT_SEGMENT_SIZE; size++)
            oct_free(oct_malloc(size));
    }
    struct oct_stats after = stats_now();
    CHECK_EQUAL(after.locks_taken, before.locks_taken + locks_to_read_stats);
    CHECK_EQUAL(after.system_requests, before.system_requests);
}

static void *touch_every_class(void *unused)
{
    for (size_t size = 10; size < 100 * KIB; size *= 2)
        free_stamped(stamped(size));
    return unused;
}

static pthread_key_t late_key;

/* Asks to be called again in every round of destructors, so also after the allocator's. */
static void allocate_at_exit(void *block)
{
    free_stamped(block == &late_key ? NULL : block);
    touch_every_class(NULL);
    pthread_setspecific(late_key, &late_key);
}

static void *leave_work_for_exit(void *unused)
{
    pthread_setspecific(late_key, stamped(100));
    return touch_every_class(unused);
}

static void check_flat_memory(void *(*body)(void *))
{
    join(start(body, 0));
    size_t live = stats_now().live_blocks;
    for (int i = 0; i < 300; i++)
        join(start(body, 0));
    CHECK_EQUAL(stats_now().live_blocks, live);
    oct_malloc_trim(0);
    CHECK_AT_MOST(stats_now().resident_bytes, 2 * MIB);
    CHECK_EQUAL(oct_check_heap(), 0);
}

static void an_ended_thread_gives_back_its_cache(void)
{
    check_flat_memory(touch_every_class);
}

static void key_destructors_may_allocate(void)
{
    touch_every_class(NULL);
    CHECK_EQUAL(pthread_key_create(&late_key, allocate_at_exit), 0);
    check_flat_memory(leave_work_for_exit);
}

static void *produce(void *unused)
{
    for (size_t i = 0; i < COUNT_OF(exchange); i++)
        exchange[i] = stamped(3000);
    return unused;
}

static void memory_from_ended_threads_is_used_again(void)
{
    for (int round = 0; round < 100; round++) {
        join(start(produce, 0));
        empty_the_exchange();
    }
    CHECK_AT_MOST(stats_now().peak_bytes, (test_is_checking() ? 100 : 12) * MIB);
}

int main(void)
{
    RUN(any_thread_frees_any_block);
    RUN(inspection_is_safe_under_load);
    RUN(fork_under_load);
    RUN(warm_calls_take_no_lock_and_no_system_call);
    RUN(an_ended_thread_gives_back_its_cache);
    RUN(key_destructors_may_allocate);
    RUN(memory_from_ended_threads_is_used_again);
}
