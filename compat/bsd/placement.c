/* Allocating near a block, and in groups. */
#include <octavo-bsd.h>
#include <octavo.h>
#include <string.h>

void *palloc(void *neighbour, size_t size)
{
    return oct_zone_malloc_near(NULL, neighbour, size);
}

static void **allocate_group(size_t count, const size_t *sizes, size_t size, void **blocks)
{
    if (blocks)
        return oct_zone_malloc_group(NULL, count, sizes, size, blocks);

    void **array = oct_reallocarray(NULL, count, sizeof *array);
    if (array && !oct_zone_malloc_group(NULL, count, sizes, size, array)) {
        oct_free(array);
        return NULL;
    }
    return array;
}

void **independent_calloc(size_t count, size_t size, void **blocks)
{
    blocks = allocate_group(count, NULL, size, blocks);
    for (size_t i = 0; blocks && i < count; i++)
        memset(blocks[i], 0, size);
    return blocks;
}

void **independent_comalloc(size_t count, size_t *sizes, void **blocks)
{
    return allocate_group(count, sizes, 0, blocks);
}

void **mmmalloc(size_t count, size_t *sizes, void **blocks)
{
    return allocate_group(count, sizes, 0, blocks);
}

size_t bulk_free(void **blocks, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        /* The array may lie in one of the blocks. */
        void *block = blocks[i];
        blocks[i] = NULL;
        oct_free(block);
    }
    return 0;
}
