/* Writes to a block that another thread freed.
 * Report: use-after-free: .* found a write */
#include "bug.h"

#include <pthread.h>

static void *release(void *block)
{
    free(block);
    return NULL;
}

static void program(bool buggy)
{
    long *counts = calloc(5, sizeof *counts); /* allocated */
    pthread_t thread;
    if (pthread_create(&thread, NULL, release, buggy ? counts : NULL) == 0)
        pthread_join(thread, NULL);
    counts[1] = 7;
    if (!buggy)
        free(counts);
}
