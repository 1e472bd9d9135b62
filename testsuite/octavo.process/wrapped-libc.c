/* A preloaded library may replace any of libc's calls with one that allocates, as libfaketime does;
 * and dlsym takes a lock that a thread may be waiting under. No allocation makes such a call. */
#include "test.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#if defined __x86_64__ || defined __aarch64__
#define FORBID_SYSCALL FORBID(syscall)
#else
#define FORBID_SYSCALL
#endif

/* Each ends the case; the harness and libc do not call them by these names. */
#define FORBID(name)                                                                               \
    void forbidden_##name(void) __asm__(#name);                                                    \
    void forbidden_##name(void)                                                                    \
    {                                                                                              \
        test_fail(__FILE__, __LINE__, #name " was called");                                        \
    }

/* clang-format off */
FORBID(clock_gettime) FORBID(gettimeofday) FORBID(time) FORBID(nanosleep) FORBID(sched_yield)
FORBID(madvise) FORBID(mremap) FORBID(munmap) FORBID(mprotect) FORBID(getrlimit) FORBID(sysconf)
FORBID(sched_getaffinity) FORBID_SYSCALL

static void *churn(void *unused)
/* clang-format on */
{
    void *blocks[1000];

    for (size_t round = 0; round < 4; round++) {
        for (size_t i = 0; i < COUNT_OF(blocks); i++)
            CHECK(blocks[i] = calloc(1, test_random_size(i % 10 ? 4000 : 4 * MIB)));
        for (size_t i = 0; i < COUNT_OF(blocks); i++)
            free(realloc(blocks[i], i % 100 ? 5000 : 9 * MIB));
    }
    return unused;
}

static void threads_churn_without_them(void)
{
    pthread_t threads[8];

    for (size_t i = 0; i < COUNT_OF(threads); i++)
        CHECK_EQUAL(pthread_create(&threads[i], NULL, churn, NULL), 0);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        CHECK_EQUAL(pthread_join(threads[i], NULL), 0);
}

/* Any call of the loader's would free the message. */
static void the_loaders_message_survives_a_block_of_glibcs(void)
{
    void *libc = dlopen("libc.so.6", RTLD_NOW | RTLD_NOLOAD);
    void *(*libc_malloc)(size_t) = libc ? (void *(*)(size_t))dlsym(libc, "pvalloc") : NULL;

    if (!libc_malloc || libc_malloc == dlsym(RTLD_DEFAULT, "pvalloc"))
        test_unsupported("libc has no malloc beside Octavo's");
    CHECK(!dlopen("/no/such/library", RTLD_NOW));
    free(realloc(libc_malloc(100), 10000));
    churn(NULL);

    const char *message = dlerror();
    CHECK(message && strstr(message, "/no/such/library"));
}

int main(void)
{
    RUN(threads_churn_without_them);
    RUN(the_loaders_message_survives_a_block_of_glibcs);
}
