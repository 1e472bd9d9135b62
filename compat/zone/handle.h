/* A handle is the malloc_zone_t that stands for a native zone. Its `reserved1` is that zone, or
 * NULL for the default one, and its `reserved2` is a seal that tells it from a program's table. */
#ifndef HANDLE_H
#define HANDLE_H

#include "store.h"
#include "table.h"

#pragma GCC visibility push(hidden)

static inline malloc_zone_t *or_default(malloc_zone_t *zone)
{
    return zone ? zone : &oct_default_handle;
}

static inline oct_zone *native_of(const malloc_zone_t *handle)
{
    return handle->reserved1;
}

/* The same, where NULL cannot stand for the default zone. */
static inline oct_zone *real_zone_of(const malloc_zone_t *handle)
{
    return native_of(handle) ? native_of(handle) : oct_default_zone();
}

static inline bool starts_block(const void *address, struct oct_block *block)
{
    return oct_block_at(address, block) && block->start == address;
}

/* False for a table that the program filled in or copied. */
static inline bool is_handle(const malloc_zone_t *zone)
{
    return zone == &oct_default_handle || oct_store_holds(zone);
}

/* To Darwin a size of 0 means "not mine", and in the checking build sizes are exact. */
static inline size_t at_least_one(size_t size)
{
    return size + (size == 0);
}

/* Creates a zone and returns its handle, or NULL. `parent` is NULL for all but a child. */
malloc_zone_t *oct_handle_create(enum handle_kind kind, oct_zone *parent, size_t start_size,
                                 size_t step, bool can_free);

/* The handle of any zone, however it was made; NULL if there is no memory for one. */
malloc_zone_t *oct_handle_of(oct_zone *native);

/* The same for its record. The default zone has none. */
struct record *oct_record_of(oct_zone *native);

/* A rank above all earlier ones. */
size_t oct_next_rank(void);

/* Copies the native zone's name to `zone_name`. */
void oct_handle_show_name(malloc_zone_t *handle);

void oct_handle_destroy(malloc_zone_t *handle);

/* Merges the zone away, and leaves its handle standing for the default zone. A zone that
 * cannot be merged stays as it is. */
void oct_handle_recycle(malloc_zone_t *handle);

#pragma GCC visibility pop

#endif
