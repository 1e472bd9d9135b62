/* malloc and free use at most 2K of stack, on their slowest paths too. */
#include "test.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>

#define STACK_SIZE (256 * KIB)
#define PAINT      0x5A

static char *stack;
static void *blocks[300000];

/* Their first calls go through the loader, which takes more. */
static void *(*volatile allocate)(size_t) = malloc;
static void *(*volatile resize)(void *, size_t) = realloc;
static void (*volatile release)(void *) = free;

static void *work(void *depth)
{
    size_t count = test_scaled(COUNT_OF(blocks));
    const char *frame = __builtin_frame_address(0), *deepest = stack;

    for (volatile char *byte = stack; byte < frame - 256; byte++)
        *byte = PAINT;
    for (int round = 0; round < 3; round++) {
        for (size_t i = 0; i < count; i++)
            blocks[i] = allocate(test_random_size(i % 500 ? 2000 : 3 * MIB));
        for (size_t i = 0; i < count; i += 100)
            blocks[i] = resize(blocks[i], 1 + test_random_size(i % 5000 ? 2000 : 8 * MIB));
        if (round > 0)
            test_shuffle(blocks, count);
        for (size_t i = 0; i < count; i++)
            release(blocks[i]);
    }
    while (*deepest == PAINT)
        deepest++;
    *(size_t *)depth = (size_t)(frame - deepest);
    return NULL;
}

static void two_kibibytes_are_enough(void)
{
    pthread_attr_t attributes;
    pthread_t thread;
    size_t depth = 0;

    stack = mmap(NULL, STACK_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(stack != MAP_FAILED);
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, stack, STACK_SIZE);
    CHECK(pthread_create(&thread, &attributes, work, &depth) == 0 &&
          pthread_join(thread, NULL) == 0);
    CHECK_AT_MOST(depth, 2 * KIB);
}

int main(void)
{
    RUN(two_kibibytes_are_enough);
}
