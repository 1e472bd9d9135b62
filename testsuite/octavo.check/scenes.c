/* Plays the scenes that its arguments name, for reports.exp, and exits with status 7. */
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void *volatile kept;

static void overrun_often(void)
{
    for (int i = 0; i < 1000; i++) {
        char *volatile block = malloc(10);
        block[10] = 0;
        free(block);
    }
}

static void overrun_and_keep(void)
{
    kept = malloc(10);
    ((char *)kept)[10] = 0;
}

static void *make_leaf(void)
{
    return malloc(11);
}

static void lose_a_tree(void)
{
    void **volatile root = malloc(sizeof *root);
    *root = kept;
    kept = NULL;
    root = NULL;
}

static void lose_a_leaf(void)
{
    kept = make_leaf();
    kept = NULL;
}

static void close_streams(void)
{
    fclose(stdout);
    fclose(stderr);
}

static void *watch_over(void *unused)
{
    char line[8];
    if (unused)
        kept = fgets(line, sizeof line, unused);
    else
        sleep(600);
    _exit(99);
}

static void *finish_late(void *unused)
{
    usleep(100000);
    return unused;
}

static void start_threads(void)
{
    pthread_t thread;
    int ends[2];
    if (pipe(ends) != 0)
        exit(2);
    pthread_create(&thread, NULL, watch_over, NULL);
    pthread_create(&thread, NULL, watch_over, fdopen(ends[0], "r"));
    usleep(100000);
}

static void leave_main(void)
{
    pthread_t thread;
    kept = malloc(100);
    pthread_create(&thread, NULL, finish_late, NULL);
    pthread_exit(NULL);
}

static void count_descriptors(void)
{
    int count = 0;
    for (int file = 3; file < 1024; file++)
        count += fcntl(file, F_GETFD) >= 0;
    printf("%d descriptors\n", count);
}

static void play(const char *scene)
{
    if (strcmp(scene, "overruns") == 0)
        overrun_often();
    else if (strcmp(scene, "overrun") == 0)
        overrun_and_keep();
    else if (strcmp(scene, "keep") == 0)
        kept = make_leaf();
    else if (strcmp(scene, "tree") == 0)
        lose_a_tree();
    else if (strcmp(scene, "leaf") == 0)
        lose_a_leaf();
    else if (strcmp(scene, "close-at-exit") == 0)
        atexit(close_streams);
    else if (strcmp(scene, "close") == 0)
        close(STDERR_FILENO);
    else if (strcmp(scene, "threads") == 0)
        start_threads();
    else if (strcmp(scene, "leave") == 0)
        leave_main();
    else if (strcmp(scene, "descriptors") == 0)
        count_descriptors();
    else if (strcmp(scene, "fork") == 0 && fork() != 0)
        wait(NULL);
    else if (strcmp(scene, "chdir") == 0 && chdir("/") != 0)
        exit(2);
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        play(argv[i]);
    return 7;
}
