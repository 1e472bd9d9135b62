/* The frame of every program in the corpus. With an argument a program commits its bug; without
 * one it is its own correct twin.
 *
 * A program's first comment says what the bug is, and may have these lines:
 *   Options: what OCTAVO_OPTIONS must hold
 *   Needs:   libc (the checked libc calls), operators (C++'s), glibc, or mac (that library)
 *   Status:  how it ends, if not by SIGABRT or with the status for leaks
 *   Report:  a regular expression for what follows "octavo: ", or "none" for a bug that we miss
 * The comments "allocated", "freed" and "caught" mark lines that the report must name. */
#ifndef BUG_H
#define BUG_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Where the system keeps its own malloc, the bugs are committed on Octavo's. */
#if !OCT_OVERRIDE
#include <octavo.h>
#define malloc        oct_malloc
#define calloc        oct_calloc
#define realloc       oct_realloc
#define aligned_alloc oct_aligned_alloc
#define free          oct_free
#endif

static void program(bool buggy);

/* Makes the program's course depend on `value`. */
static inline void use(long value)
{
    if (value == 0x5eed)
        puts("what a coincidence");
}

/* Makes standard input hold `text`. */
static inline void provide_input(const char *text)
{
    int ends[2];
    if (pipe(ends) != 0 || write(ends[1], text, strlen(text)) < 0)
        exit(2);
    close(ends[1]);
    dup2(ends[0], STDIN_FILENO);
}

/* A dead copy of a pointer would hide a leak. */
static void wipe_the_stack(void)
{
    volatile char below[16384];
    for (size_t i = 0; i < sizeof below; i++)
        below[i] = 0;
}

int main(int argc, char **argv)
{
    (void)argv;
    program(argc > 1);
    wipe_the_stack();
    return 0;
}

#endif
