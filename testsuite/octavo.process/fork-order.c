/* Octavo's fork handlers lock after those of every other library. */
#include "guarded.h"
#include "test.h"

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

static void *work(void *unused)
{
    for (;;) {
        guarded_work();
        usleep(20);
    }
    return unused;
}

static void a_library_may_guard_its_own_mutex(void)
{
    pthread_t thread;

    alarm(60);
    CHECK_EQUAL(pthread_create(&thread, NULL, work, NULL), 0);
    for (size_t i = 0; i < test_scaled(200); i++) {
        pid_t child = fork();
        int status = -1;

        if (child == 0) {
            guarded_work();
            _exit(0);
        }
        CHECK(waitpid(child, &status, 0) == child && status == 0);
    }
}

int main(void)
{
    RUN(a_library_may_guard_its_own_mutex);
}
