/* fork, while other threads hold every kind of lock: Octavo's, and libc's around its calls. */
#include "crowd.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void in_a_child(void (*work)(void))
{
    pid_t child = fork();
    int status = -1;

    if (child == 0) {
        alarm(100);
        work();
        _exit(EXIT_SUCCESS);
    }
    CHECK(child > 0 && waitpid(child, &status, 0) == child);
    CHECK_EQUAL(status, 0);
}

static void do_everything_once(void)
{
    for (int i = 0; i < 20; i++)
        trade(i ? 8 * KIB : 4 * MIB);
    use_a_zone();
    oct_zone_destroy(oct_zone_create_with(&(struct oct_zone_config){.capacity = MIB}));
    oct_free(oct_realloc(oct_malloc(3 * MIB), 9 * MIB));
}

static void *visit(void *unused)
{
    for (int i = 0; i < 20; i++)
        trade(KIB);
    return unused;
}

/* An emulator and ThreadSanitizer cannot be relied on to mix new threads with forks. */
static void have_a_visitor(void)
{
    pthread_t visitor;

    if (!test_is_emulated() && !test_is_under_tsan())
        CHECK(!pthread_create(&visitor, NULL, visit, NULL) && !pthread_join(visitor, NULL));
}

/* Some threads start others, and some freeze the heap. */
static void do_everything(size_t number)
{
    while (!crowd_is_leaving) {
        do_everything_once();
        if (number == 0)
            oct_malloc_trim(0);
        if (number == 1)
            have_a_visitor();
        usleep(number == 0 ? 5000 : 200);
    }
}

static void carry_on_and_fork_again(void)
{
    clear_the_table();
    in_a_child(do_everything_once);
    do_everything_once();
    CHECK_EQUAL(oct_check_heap(), 0);
}

static void children_and_grandchildren_find_no_lock_held(void)
{
    crowd_start(8, do_everything);
    for (size_t i = test_scaled(test_is_checking() ? 20 : 50); i > 0; i--)
        in_a_child(carry_on_and_fork_again);
    crowd_join();
}

static void take_over(void)
{
    clear_the_table();
    trade(4 * MIB);
    use_a_zone();
    have_a_visitor();
}

/* The soak asks for 2,000, so each fork has an alarm of its own. */
static void children_take_over_from_busy_threads(void)
{
    const char *asked = getenv("TEST_FORKS");

    crowd_start(8, do_everything);
    for (size_t i = test_scaled(asked ? strtoul(asked, NULL, 10) : 50); i > 0; i--) {
        alarm(100);
        in_a_child(take_over);
    }
    crowd_join();
}

static void fork_repeatedly(size_t number)
{
    (void)number;
    for (size_t i = test_scaled(40); i > 0; i--) {
        do_everything_once();
        in_a_child(do_everything_once);
    }
}

static void threads_fork_at_once(void)
{
    crowd_start(4, fork_repeatedly);
    crowd_join();
    CHECK_EQUAL(oct_check_heap(), 0);
}

/* fflush(NULL) holds the list of streams and waits for one whose reader is allocating, and glibc's
 * fork wants that list after the handlers have run. */
static ssize_t read_and_allocate(void *cookie, char *bytes, size_t size)
{
    (void)cookie;
    use_a_zone();
    memset(bytes, '\n', size);
    return 1;
}

static void use_streams(size_t number)
{
    FILE *stream = fopencookie(NULL, "r", (cookie_io_functions_t){.read = read_and_allocate});

    while (!crowd_is_leaving) {
        CHECK(number % 2 ? fflush(NULL) == 0 : getc(stream) == '\n');
        sched_yield();
    }
    fclose(stream);
}

static void fork_while_streams_are_flushed_and_read(void)
{
#ifndef __GLIBC__
    test_unsupported("can deadlock: only glibc lets a fork handler lock the list of streams");
#elif defined __m68k__
    test_unsupported("glibc misaligns the lock of its streams, and aborts if it must wait for it");
#endif
    crowd_start(4, use_streams);
    for (size_t i = test_scaled(200); i > 0; i--)
        in_a_child(use_a_zone);
    crowd_join();
}

static void popen_under_load(void)
{
    CHECK_EQUAL(unsetenv("LD_LIBRARY_PATH"), 0);
    crowd_start(4, do_everything);
    for (size_t i = test_scaled(40); i > 0; i--) {
        FILE *child = popen("echo 8", "r"); /* NOLINT(cert-env33-c) */

        CHECK(child && getc(child) == '8');
        CHECK_EQUAL(pclose(child), 0);
    }
    crowd_join();
}

int main(void)
{
    RUN(children_and_grandchildren_find_no_lock_held);
    RUN(children_take_over_from_busy_threads);
    RUN(threads_fork_at_once);
    RUN(fork_while_streams_are_flushed_and_read);
    RUN(popen_under_load);
}
