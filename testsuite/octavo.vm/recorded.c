/* A program to record. Its argument says what it does; its odd sizes mark its lines in a trace. */
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    THREADS = 4,
    SLOTS = 64,
    ROUNDS = 20000 /* enough to move the recorder's window many times */
};

static void *slots[SLOTS];

static void call_each(void)
{
    void *block = NULL;
    free(realloc(malloc(1001), 100001));
    free(calloc(2, 501));
    free(reallocarray(NULL, 17, 59));
    free(aligned_alloc(64, 1024));
    free(memalign(128, 1005));
    if (posix_memalign(&block, 256, 1006) == 0)
        free(block);
    free(valloc(1007));
}

/* Threads free and resize one another's blocks. */
static void *churn(void *unused)
{
    for (size_t i = 0; i < ROUNDS; i++) {
        errno = EDOM;
        void *block = __atomic_exchange_n(&slots[i % SLOTS], NULL, __ATOMIC_ACQ_REL);
        block = i % 2 ? realloc(block, 1 + i % 300) : (free(block), malloc(1008));
        free(__atomic_exchange_n(&slots[i % SLOTS], block, __ATOMIC_ACQ_REL));
        if (errno != EDOM)
            abort();
    }
    return unused;
}

static void run_threads(void)
{
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, churn, NULL);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

static void run_child(void)
{
    void *inherited = malloc(1009);
    pid_t child = fork();
    free(realloc(inherited, child == 0 ? 1010 : 1011));
    if (child == 0)
        _exit(EXIT_SUCCESS);
    waitpid(child, NULL, 0);
}

static void act_as_daemon(void)
{
    for (int file = 3; file < 256; file++)
        close(file);
    if (chdir("/") == 0)
        churn(NULL);
}

int main(int argc, char **argv)
{
    const char *task = argc > 1 ? argv[1] : "";
    if (strcmp(task, "calls") == 0)
        call_each();
    if (strcmp(task, "threads") == 0)
        run_threads();
    if (strcmp(task, "fork") == 0)
        run_child();
    if (strcmp(task, "daemon") == 0)
        act_as_daemon();
    slots[0] = malloc(1012);
    if (strcmp(task, "exec") == 0)
        execl(argv[0], argv[0], "calls", (char *)NULL);
    if (strcmp(task, "kill") == 0)
        raise(SIGKILL);
    return 7;
}
