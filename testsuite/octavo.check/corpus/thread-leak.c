/* A thread ends with the last pointer to a block on its stack.
 * Options: leaks=1
 * Needs: glibc
 * Report: leak: 1 block of 777 bytes */
#include "bug.h"

#include <pthread.h>

static void *work(void *forgets)
{
    char *volatile block = malloc(777);
    if (!forgets)
        free(block);
    return NULL;
}

static void program(bool buggy)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, work, buggy ? &thread : NULL) == 0)
        pthread_join(thread, NULL);
}
