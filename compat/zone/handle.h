/* A handle is the malloc_zone_t that stands for a native zone. Its `reserved1` is that zone, or
 * NULL for the default one, and its `reserved2` is a seal that tells it from a program's table. */
#ifndef HANDLE_H
#define HANDLE_H

#include <malloc/malloc.h>
#include <octavo.h>
#include <stdbool.h>

#pragma GCC visibility push(hidden)

/* Marks share a word with the seal. */
enum handle_mark {
    HANDLE_UNLISTED = 1, /* by malloc_zone_unregister */
    HANDLE_MAY_KEEP = 2, /* the zone may be one that ignores frees */
    HANDLE_MARKS = 3
};

extern malloc_zone_t oct_default_handle;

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

/* Creates a zone and returns its handle, or NULL. `parent` is NULL for all but a child. */
malloc_zone_t *oct_handle_create(oct_zone *parent, size_t start_size, size_t step, bool can_free);

/* The handle of any zone, however it was made; NULL if there is no memory for one. */
malloc_zone_t *oct_handle_of(oct_zone *native);

/* False for a table that the program filled in or copied. */
bool oct_is_handle(const malloc_zone_t *zone);

bool oct_handle_has(const malloc_zone_t *handle, enum handle_mark mark);

/* Returns whether that changed anything. */
bool oct_handle_mark(malloc_zone_t *handle, enum handle_mark mark, bool on);

/* Merges the zone away, and leaves its handle standing for the default zone. */
void oct_handle_recycle(malloc_zone_t *handle);

#pragma GCC visibility pop

#endif
