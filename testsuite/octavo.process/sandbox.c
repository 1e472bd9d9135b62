/* Octavo under seccomp filters. */
#include "filter.h"

#include <errno.h>
#include <octavo.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* systemd's @system-service and Docker's default profile allow all of these. */
static const uint32_t allowed[] = {
    /* Octavo's, as doc/platforms.md lists them */
    SYS_munmap,
    SYS_mremap,
    SYS_madvise,
    SYS_mprotect,
    SYS_prlimit64,
    SYS_futex,
    SYS_membarrier,
    SYS_sched_yield,
    SYS_nanosleep,
    SYS_sched_getaffinity,
    SYS_getpid,
    SYS_gettid,
    SYS_rt_sigprocmask,
    SYS_readlinkat,
    SYS_openat,
    SYS_write,
    SYS_close,
#ifdef SYS_mmap2
    SYS_mmap2,
#else
    SYS_mmap,
#endif
    /* libc's, for threads and processes, and for its own malloc under --disable-override */
    SYS_brk,
    SYS_getrandom,
    SYS_clone,
    SYS_set_robust_list,
    SYS_set_tid_address,
    SYS_rt_sigaction,
    SYS_wait4,
    SYS_exit,
    SYS_exit_group,
#ifdef SYS_fork
    SYS_fork,
#endif
#ifdef SYS_clone3
    SYS_clone3,
    SYS_rseq,
#endif
};

static void install(const struct filter_step *steps, size_t count)
{
    if (!filter_install(steps, count))
        test_unsupported("filters cannot be installed");
}

static void *work(void *zone)
{
    void *blocks[2000];

    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        size_t size = 1 + test_random_size(i % 20 ? 40000 : 3 * MIB);

        CHECK(blocks[i] = i % 3 ? oct_calloc(1, size) : oct_zone_malloc(zone, size));
        memset(blocks[i], 1, size < 100 * KIB ? size : 1);
    }
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        oct_free(oct_realloc(blocks[i], i % 200 ? 100 : 20 * MIB));
    for (int i = 0; i < 1000; i++)
        oct_free(oct_zone_malloc(zone, 64));
    return NULL;
}

static void work_in_threads(size_t count)
{
    oct_zone *zone = oct_zone_create(0, 0);
    pthread_t threads[8];
    int status = -1;

    for (size_t i = 0; i < count; i++)
        CHECK_EQUAL(pthread_create(&threads[i], NULL, work, zone), 0);
    work(zone);

    pid_t child = fork();
    if (child == 0)
        _exit(oct_check_heap());
    CHECK(waitpid(child, &status, 0) == child && status == 0);
    for (size_t i = 0; i < count; i++)
        CHECK_EQUAL(pthread_join(threads[i], NULL), 0);
    CHECK(!oct_malloc(SIZE_MAX / 4) || sizeof(size_t) == 4);
    oct_zone_destroy(zone);
    oct_malloc_trim(0);
}

static void a_filter_may_kill_on_all_other_calls(void)
{
    struct filter_step steps[2 * COUNT_OF(allowed) + 2] = {{FILTER_LOAD, 0, 0, FILTER_NUMBER}};

    for (size_t i = 0; i < COUNT_OF(allowed); i++) {
        steps[2 * i + 1] = (struct filter_step){FILTER_IF_EQUAL, 0, 1, allowed[i]};
        steps[2 * i + 2] = (struct filter_step){FILTER_RETURN, 0, 0, FILTER_ALLOW};
    }
    steps[COUNT_OF(steps) - 1] = (struct filter_step){FILTER_RETURN, 0, 0, FILTER_KILL};
    install(steps, COUNT_OF(steps));
    work_in_threads(7);
    _exit(0);
}

static atomic_size_t refusals;

/* Stands in for a filter that answers EPERM, and counts. */
static void refuse(int signal, siginfo_t *info, void *context)
{
    (void)signal, (void)info;
#ifdef __x86_64__
    ((ucontext_t *)context)->uc_mcontext.gregs[REG_RAX] = -EPERM;
#else
    (void)context;
    test_unsupported("the test cannot set a call's result here");
#endif
    refusals++;
}

static void refuse_from_now_on(uint32_t call)
{
    const struct filter_step steps[] = {{FILTER_LOAD, 0, 0, FILTER_NUMBER},
                                        {FILTER_IF_EQUAL, 0, 1, call},
                                        {FILTER_RETURN, 0, 0, FILTER_TRAP},
                                        {FILTER_RETURN, 0, 0, FILTER_ALLOW}};

    sigaction(SIGSYS, &(struct sigaction){.sa_sigaction = refuse, .sa_flags = SA_SIGINFO}, NULL);
    install(steps, COUNT_OF(steps));
}

static pthread_barrier_t turn;

static void *earn_biases(void *unused)
{
    oct_zone *zones[200];

    for (size_t i = 0; i < COUNT_OF(zones); i++)
        CHECK(zones[i] = oct_zone_create(0, 0));
    for (;;) {
        for (size_t i = 0; i < 2000 * COUNT_OF(zones); i++)
            oct_free(oct_zone_malloc(zones[i / 2000], 64));
        pthread_barrier_wait(&turn);
        pthread_barrier_wait(&turn);
    }
    return unused;
}

/* Each refusal of a barrier costs a wait of some clock ticks. */
static void a_late_refusal_of_barriers_is_remembered(void)
{
    pthread_t thread;

    /* musl makes that call itself, for its first thread. */
    CHECK(pthread_create(&thread, NULL, test_do_nothing, NULL) == 0 &&
          pthread_join(thread, NULL) == 0);
    refuse_from_now_on(SYS_membarrier);
    pthread_barrier_init(&turn, NULL, 2);
    CHECK_EQUAL(pthread_create(&thread, NULL, earn_biases, NULL), 0);
    for (int round = 0; round < 3; round++) {
        pthread_barrier_wait(&turn);
        CHECK_EQUAL(oct_check_heap(), 0);
        pthread_barrier_wait(&turn);
    }
    CHECK_AT_MOST(refusals, 1);
}

/* madvise is tried once for each of three uses. */
static void so_are_those_of_memory_calls(void)
{
    work_in_threads(0);
    refuse_from_now_on(SYS_madvise);
    refuse_from_now_on(SYS_mremap);
    refuse_from_now_on(SYS_prlimit64);
    for (int round = 0; round < 3; round++)
        work_in_threads(0);
    CHECK(refusals > 0);
    CHECK_AT_MOST(refusals, 3 + 1 + 1);
}

int main(void)
{
    RUN(a_filter_may_kill_on_all_other_calls);
    RUN(a_late_refusal_of_barriers_is_remembered);
    RUN(so_are_those_of_memory_calls);
}
