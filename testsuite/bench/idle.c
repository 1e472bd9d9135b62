/* An allocator that does nothing: every block is the same memory. What a workload takes on it is
   the cost of its own loop and of the calls, which no allocator can beat. It suits only workloads
   that never read back what they wrote, and that get their own tables from calloc. */
#include <stdlib.h>

#define EXPORTED __attribute__((visibility("default")))

static _Alignas(4096) char only_block[2 << 20];

EXPORTED void *malloc(size_t size)
{
    return size <= sizeof only_block ? only_block : NULL;
}

EXPORTED void *realloc(void *block, size_t size)
{
    return size <= sizeof only_block ? block : NULL;
}

EXPORTED void free(void *block)
{
    (void)block;
}
