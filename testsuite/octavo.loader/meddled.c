/* Runs with both Octavo and meddler.so preloaded. */
#include "test.h"

#include <dlfcn.h>
#include <octavo.h>
#include <pthread.h>
#include <stdlib.h>

#pragma weak oct_block_at
#pragma weak oct_malloc_trim

static void a_librarys_constructor_gets_our_blocks(void)
{
    void **block = dlsym(RTLD_DEFAULT, "meddlers_block");
    struct oct_block found;

    CHECK(block && oct_block_at(*block, &found));
    free(*block);
}

static void *grow_and_shrink(void *unused)
{
    for (size_t size = 1; size < 100 * MIB; size *= 3) {
        void *block = realloc(calloc(1, size), 2 * size);

        CHECK(block);
        free(block);
        oct_malloc_trim(0);
    }
    return unused;
}

static void wrappers_that_allocate_cause_no_deadlock(void)
{
    pthread_t thread;

    CHECK_EQUAL(pthread_create(&thread, NULL, grow_and_shrink, NULL), 0);
    grow_and_shrink(NULL);
    CHECK_EQUAL(pthread_join(thread, NULL), 0);
}

int main(void)
{
    RUN(a_librarys_constructor_gets_our_blocks);
    RUN(wrappers_that_allocate_cause_no_deadlock);
}
