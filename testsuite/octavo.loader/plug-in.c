/* A program on libc's malloc opens and closes liboctavo, as it would a plug-in that uses it. */
#include "test.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <string.h>

static const char *path;
static _Alignas(8) pthread_barrier_t barrier;

static void *open_library(void)
{
#if !defined __GLIBC__ && !defined DYNAMIC_TLS
    test_unsupported("musl opens only libraries built with -ftls-model=global-dynamic");
#endif
    void *library = dlopen(path, RTLD_NOW);

    CHECK(library);
    return library;
}

static void allocate_through(void *library)
{
    void *(*allocate)(size_t) = (void *(*)(size_t))dlsym(library, "oct_malloc");
    void (*release)(void *) = (void (*)(void *))dlsym(library, "oct_free");

    for (size_t i = 0; i < 20; i++) {
        void *block = allocate(64);

        CHECK(block);
        release(block);
    }
}

static void *work_and_outlive(void *library)
{
    allocate_through(library);
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    return NULL;
}

/* More rounds than there are keys, so that a key leaked in each would show. */
static void a_thread_may_outlive_dlclose(void)
{
    pthread_key_t key;

    pthread_barrier_init(&barrier, NULL, 2);
    for (size_t round = test_scaled(2000); round > 0; round--) {
        void *library = open_library();
        pthread_t worker;

        CHECK_EQUAL(pthread_create(&worker, NULL, work_and_outlive, library), 0);
        pthread_barrier_wait(&barrier);
        CHECK_EQUAL(dlclose(library), 0);
        pthread_barrier_wait(&barrier);
        CHECK_EQUAL(pthread_join(worker, NULL), 0);
    }
    CHECK_EQUAL(pthread_key_create(&key, NULL), 0);
}

static void *wait_and_work(void *library)
{
    pthread_barrier_wait(&barrier);
    allocate_through(*(void **)library);
    return NULL;
}

static void a_thread_may_be_older_than_the_library(void)
{
    void *library = NULL;
    pthread_t worker;

    pthread_barrier_init(&barrier, NULL, 2);
    CHECK_EQUAL(pthread_create(&worker, NULL, wait_and_work, &library), 0);
    library = open_library();
    pthread_barrier_wait(&barrier);
    CHECK_EQUAL(pthread_join(worker, NULL), 0);
}

static void *free_wildly(void *library)
{
    static char not_a_block[64];

    ((void (*)(void *))dlsym(library, "oct_free"))(not_a_block);
    return NULL;
}

/* With dynamic TLS, the thread has none of Octavo's yet. */
static void a_threads_first_call_may_be_reported(void)
{
    pthread_t worker;

    CHECK_EQUAL(pthread_create(&worker, NULL, free_wildly, open_library()), 0);
    pthread_join(worker, NULL);
}

static int find_tls_size(struct dl_phdr_info *module, size_t size, void *result)
{
    (void)size;
    for (size_t i = 0; i < module->dlpi_phnum; i++)
        if (strstr(module->dlpi_name, "liboctavo") && module->dlpi_phdr[i].p_type == PT_TLS)
            *(size_t *)result = module->dlpi_phdr[i].p_memsz;
    return 0;
}

/* All that dlopen loads shares a reserve of under 2K. */
static void thread_local_storage_is_a_few_words(void)
{
    size_t size = SIZE_MAX / 2;

    open_library();
    dl_iterate_phdr(find_tls_size, &size);
    CHECK_AT_MOST(size, test_is_checking() ? 128 : 4 * sizeof(void *));
}

int main(int argc, char **argv)
{
    CHECK_EQUAL(argc, 2);
    path = argv[1];
    RUN(a_thread_may_outlive_dlclose);
    RUN(a_thread_may_be_older_than_the_library);
    RUN_ABORTING(a_threads_first_call_may_be_reported, "octavo: invalid-free");
    RUN(thread_local_storage_is_a_few_words);
}
