/* The heap works before any constructor, after every destructor, and inside fork handlers. */
#include "ours.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static char *earliest_block;
static int handler_calls;
static bool exiting;

static void use_the_heap(void)
{
    for (size_t size = 24; size < 10 * MIB; size *= 20) {
        void *block = realloc(calloc(1, size), 2 * size);
        CHECK(is_ours(block) && test_is_zero(block, size));
        free(block);
    }
}

static void fork_handler(void)
{
    use_the_heap();
    handler_calls++;
}

/* Takes the first thread keys and the first place among the fork handlers, as well. */
static void start_early(void)
{
    if (earliest_block)
        return;
    pthread_key_t key;
    for (int i = 0; i < 40; i++)
        CHECK_EQUAL(pthread_key_create(&key, NULL), 0);
    CHECK_EQUAL(pthread_atfork(fork_handler, fork_handler, fork_handler), 0);
    earliest_block = strdup("early");
    use_the_heap();
}

/* musl runs no .preinit_array, and starts from the constructor. */
__attribute__((used, section(".preinit_array"))) static void (*const preinit)(void) = start_early;

__attribute__((constructor(101))) static void first_constructor(void)
{
    start_early();
}

static void before_constructors(void)
{
    CHECK(is_ours(earliest_block) && strcmp(earliest_block, "early") == 0);
    free(earliest_block);
}

static void check_child_succeeds(pid_t child)
{
    int status = -1;
    CHECK_EQUAL(waitpid(child, &status, 0), child);
    CHECK_EQUAL(status, 0);
}

static void *allocate_in_thread(void *unused)
{
    use_the_heap();
    return unused;
}

static void in_fork_handlers_older_and_newer_than_ours(void)
{
    pthread_t thread;
    CHECK_EQUAL(pthread_create(&thread, NULL, allocate_in_thread, NULL), 0);
    CHECK_EQUAL(pthread_join(thread, NULL), 0);
    CHECK_EQUAL(pthread_atfork(fork_handler, fork_handler, fork_handler), 0);
    handler_calls = 0;
    pid_t child = fork();
    CHECK_EQUAL(handler_calls, 4);
    if (child == 0)
        _exit(0);
    check_child_succeeds(child);
}

__attribute__((destructor(101))) static void last_destructor(void)
{
    if (exiting)
        use_the_heap();
}

/* exit flushes the streams after it has run every destructor, the library's too. */
static ssize_t flush_at_exit(void *block, const char *bytes, size_t size)
{
    (void)bytes;
    (void)size;
    free(block);
    use_the_heap();
    _exit(EXIT_SUCCESS);
}

static void after_destructors(void)
{
    exiting = true;
    fputc('x', fopencookie(malloc(100), "w", (cookie_io_functions_t){.write = flush_at_exit}));
    exit(EXIT_FAILURE);
}

int main(void)
{
    RUN(before_constructors);
    RUN(in_fork_handlers_older_and_newer_than_ours);
    RUN(after_destructors);
}
