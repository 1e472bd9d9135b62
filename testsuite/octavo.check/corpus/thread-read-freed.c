/* Reads a block that another thread freed before it ended.
 * Options: guard=page
 * Report: use-after-free: the program touched */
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
    use(counts[1]); /* caught */
    if (!buggy)
        free(counts);
}
