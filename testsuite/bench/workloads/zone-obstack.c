/* The no-free zone workloads, on glibc's obstacks, whose fast path is inlined. */
#include <obstack.h>
#include <stdbool.h>
#include <stdlib.h>

#define obstack_chunk_alloc malloc
#define obstack_chunk_free  free

typedef struct obstack zone;

static inline zone *zone_create(bool can_free)
{
    (void)can_free;
    zone *home = malloc(sizeof *home);
    obstack_init(home);
    return home;
}

static inline void *zone_malloc(zone *home, size_t size)
{
    return obstack_alloc(home, (int)size);
}

static inline void zone_free(zone *home, void *block)
{
    (void)home;
    (void)block;
}

static inline void zone_destroy(zone *home)
{
    obstack_free(home, NULL);
    free(home);
}

#include "zone-kernels.h"
