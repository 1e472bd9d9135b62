/* A program that replaces the four calls that glibc's manual asks for, and uses their variants. */
#include "test.h"

#include <stdlib.h>
#include <string.h>

void free_sized(void *block, size_t size) __attribute__((weak));
void free_aligned_sized(void *block, size_t alignment, size_t size) __attribute__((weak));

static _Alignas(16) char heap[MIB];
static size_t used;
static void *volatile last_freed;

void *calloc(size_t count, size_t size)
{
    char *block = heap + used;

    used += (count * size + 16) / 16 * 16;
    return block;
}

void *malloc(size_t size)
{
    return calloc(1, size);
}

void free(void *block)
{
    last_freed = block;
}

void *realloc(void *block, size_t size)
{
    return block ? memmove(malloc(size), block, size) : malloc(size);
}

static void reallocarray_reaches_its_realloc(void)
{
    char *text = reallocarray(strdup("text"), 10, 10);

    CHECK(text > heap && text < heap + used && strcmp(text, "text") == 0);
}

static void the_sized_frees_reach_its_free(void)
{
    void *first = malloc(10), *second = malloc(20);

    CHECK(free_sized && free_aligned_sized);
    free_sized(first, 10);
    CHECK(last_freed == first);
    free_aligned_sized(second, 16, 20);
    CHECK(last_freed == second);
}

int main(void)
{
    RUN(reallocarray_reaches_its_realloc);
    RUN(the_sized_frees_reach_its_free);
}
