/* A program that brings its own allocator, and leaves strdup and reallocarray to libc. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define BLOCK_SIZE 4096

static _Alignas(16) char blocks[64][BLOCK_SIZE];
static size_t used;

void *malloc(size_t size)
{
    return size <= BLOCK_SIZE && used < sizeof blocks / BLOCK_SIZE ? blocks[used++] : NULL;
}

void *calloc(size_t count, size_t size)
{
    return malloc(count * size);
}

void *realloc(void *block, size_t size)
{
    return block && size <= BLOCK_SIZE ? block : malloc(size);
}

void free(void *block)
{
    (void)block;
}

int main(void)
{
    char *text = reallocarray(strdup("own"), 10, 10);
    int is_own = (uintptr_t)text - (uintptr_t)blocks < sizeof blocks;

    free(text);
    return !is_own;
}
