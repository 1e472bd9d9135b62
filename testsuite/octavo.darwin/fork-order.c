/* A library guards its mutex with pthread_atfork, and calls the legacy interfaces while it holds
 * that. Its handlers are older than anything that our constructors could register. */
#include "test.h"

#include <MacMemory.h>
#include <malloc/malloc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static atomic_int is_held, is_forking;
static malloc_zone_t own_zone;

static void prepare(void)
{
    is_forking = true;
    pthread_mutex_lock(&mutex);
}

static void resume(void)
{
    pthread_mutex_unlock(&mutex);
}

static void set_up_library(void)
{
    pthread_atfork(prepare, resume, resume);
}

#ifdef __GLIBC__
__attribute__((section(".preinit_array"), used))
#else
__attribute__((section(".init_array.00101"), used))
#endif
static void (*const set_up_first)(void) = set_up_library;

static void *work_during_the_fork(void *unused)
{
    pthread_mutex_lock(&mutex);
    is_held = true;
    while (!is_forking)
        sched_yield();
    DisposeHandle(NewHandle(10));
    malloc_zone_unregister(&own_zone);
    pthread_mutex_unlock(&mutex);
    return unused;
}

static void a_fork_waits_for_the_library_before_it_takes_our_locks(void)
{
    pthread_t thread;
    int status = -1;
    alarm(20);
    is_forking = false;
    malloc_zone_register(&own_zone);
    CHECK_EQUAL(pthread_create(&thread, NULL, work_during_the_fork, NULL), 0);
    while (!is_held)
        sched_yield();
    pid_t child = fork();
    if (child == 0)
        _exit(!NewHandle(10));
    CHECK(waitpid(child, &status, 0) == child && status == 0);
    pthread_join(thread, NULL);
}

int main(void)
{
    RUN(a_fork_waits_for_the_library_before_it_takes_our_locks);
    return 0;
}
