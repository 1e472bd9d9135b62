/* The functions in a handle's table. They end in tail calls, for speed and so that the checking
 * build blames the program. */
#include "table.h"

#include "debug.h"
#include "handle.h"
#include "introspect.h"

#include <string.h>

static size_t table_size(malloc_zone_t *zone, const void *address)
{
    struct oct_block block;
    return starts_block(address, &block) && block.zone == real_zone_of(zone)
               ? at_least_one(block.size)
               : 0;
}

static boolean_t table_claimed_address(malloc_zone_t *zone, void *address)
{
    return oct_zone_of(address) == real_zone_of(zone);
}

__attribute__((cold, noinline)) static void *watched_realloc(malloc_zone_t *zone, void *block,
                                                             size_t size)
{
    oct_debug_enter();
    return oct_debug_allocated(oct_zone_realloc(native_of(zone), block, at_least_one(size)));
}

static void watched_free(malloc_zone_t *zone, void *address)
{
    oct_debug_enter();
    struct oct_block block;
    if (oct_debug_zeroes() && starts_block(address, &block)) {
        const struct record *record =
            block.zone == oct_default_zone() ? NULL : oct_record_of(block.zone);
        if (block.zone == oct_default_zone() || (record && !record->may_keep))
            memset(address, 0, block.size);
    }
    oct_zone_free(native_of(zone), address);
    oct_debug_leave();
}

static void *watched_malloc(malloc_zone_t *zone, size_t size)
{
    return watched_realloc(zone, NULL, size);
}

const struct oct_table_detour oct_watched_calls = {watched_malloc, watched_free};

static void *table_calloc(malloc_zone_t *zone, size_t count, size_t size)
{
    if (count == 0 || size == 0)
        count = size = 1;
    if (!debug_is_watching())
        return oct_zone_calloc(native_of(zone), count, size);
    oct_debug_enter();
    return oct_debug_allocated(oct_zone_calloc(native_of(zone), count, size));
}

static void *table_memalign(malloc_zone_t *zone, size_t alignment, size_t size)
{
    if (!debug_is_watching())
        return oct_zone_memalign(native_of(zone), alignment, at_least_one(size));
    oct_debug_enter();
    return oct_debug_allocated(oct_zone_memalign(native_of(zone), alignment, at_least_one(size)));
}

static void *table_valloc(malloc_zone_t *zone, size_t size)
{
    void *block = table_memalign(zone, oct_page_size(), size);
    return block ? memset(block, 0, size) : NULL;
}

static void *table_realloc(malloc_zone_t *zone, void *block, size_t size)
{
    if (debug_is_watching())
        return watched_realloc(zone, block, size);
    return oct_zone_realloc(native_of(zone), block, at_least_one(size));
}

static void table_free_definite_size(malloc_zone_t *zone, void *block, size_t size)
{
    (void)size;
    oct_table_free(zone, block);
}

static unsigned table_batch_malloc(malloc_zone_t *zone, size_t size, void **blocks, unsigned count)
{
    for (unsigned made = 0; made < count; made++) {
        blocks[made] = oct_table_malloc(zone, size);
        if (!blocks[made])
            return made;
    }
    return count;
}

static void table_batch_free(malloc_zone_t *zone, void **blocks, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        oct_table_free(zone, blocks[i]);
}

/* Free memory belongs to no zone, so each zone gives back the whole heap's. */
static size_t table_pressure_relief(malloc_zone_t *zone, size_t goal)
{
    (void)zone;
    struct oct_stats before, after;
    oct_get_stats(&before);
    oct_malloc_trim(goal && goal < before.idle_bytes ? before.idle_bytes - goal : 0);
    oct_get_stats(&after);
    if (after.resident_bytes > before.resident_bytes)
        return 0;
    return before.resident_bytes - after.resident_bytes;
}

#define TABLE(name)                                                                                \
    {                                                                                              \
        .size = table_size, .malloc = oct_table_malloc, .calloc = table_calloc,                    \
        .valloc = table_valloc, .free = oct_table_free, .realloc = table_realloc,                  \
        .destroy = oct_handle_destroy, .zone_name = (name), .batch_malloc = table_batch_malloc,    \
        .batch_free = table_batch_free, .introspect = &oct_introspection, .version = 10,           \
        .memalign = table_memalign, .free_definite_size = table_free_definite_size,                \
        .pressure_relief = table_pressure_relief, .claimed_address = table_claimed_address         \
    }

struct default_page oct_default_page = {TABLE("DefaultMallocZone")};
const malloc_zone_t oct_new_table = TABLE(NULL);
