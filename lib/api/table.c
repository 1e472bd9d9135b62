/* The two calls that stand in a legacy zone's table of functions. */
#include "zone_fast.h"

static _Atomic(const struct oct_table_detour *) current_detour;

/* Leads to a flag that is set while there is neither a detour nor a second thread, so that one test
 * serves for both. */
static _Atomic(const char *) is_direct = OCT_ONE_THREAD_FLAG;

void oct_set_table_detour(const struct oct_table_detour *detour)
{
    atomic_store(&current_detour, detour);
    atomic_store(&is_direct, detour ? "" : OCT_ONE_THREAD_FLAG);
}

ALWAYS_INLINE oct_zone *zone_of_table(const struct _malloc_zone_t *table)
{
    return *(void *const *)table;
}

NO_INLINE static void *malloc_indirectly(struct _malloc_zone_t *table, size_t size)
{
    const struct oct_table_detour *detour = atomic_load(&current_detour);

    return detour ? detour->allocate(table, size)
                  : oct_zone_malloc(zone_of_table(table), max_size(size, 1));
}

void *oct_table_malloc(struct _malloc_zone_t *table, size_t size)
{
    if (OCT_CHECKING || UNLIKELY(!*load_relaxed(is_direct)))
        return malloc_indirectly(table, size);

    oct_zone *zone = zone_of_table(table);
    void *block;
    return LIKELY(zone_fast_malloc(false, zone, size, &block)) ? block
                                                               : oct_zone_malloc_slow(zone, size);
}

NO_INLINE static void free_indirectly(struct _malloc_zone_t *table, void *block)
{
    const struct oct_table_detour *detour = atomic_load(&current_detour);

    if (detour)
        detour->release(table, block);
    else
        oct_zone_free(zone_of_table(table), block);
}

void oct_table_free(struct _malloc_zone_t *table, void *block)
{
    if (OCT_CHECKING || UNLIKELY(!*load_relaxed(is_direct)))
        free_indirectly(table, block);
    else if (UNLIKELY(!zone_fast_free(false, block)))
        oct_zone_free_slow(zone_of_table(table), block);
}
