/* An allocator's interface, as the executor drives it. Every script runs on every interface:
 * where one lacks zones, placement or handles, the executor makes do with plain blocks. */
#ifndef API_H
#define API_H

#include "heap.h"

#include <errno.h>

struct request {
    enum opcode opcode; /* alloc, zero, align, near or handle */
    size_t size, alignment;
    const void *neighbour;
};

enum handle_state {
    HANDLE_LOCKED = 1,
    HANDLE_PURGEABLE = 2
};

/* The calls set a block's address or master, and take its zone from `home`. */
struct api {
    const char *name;
    bool is_octavo;
    bool has_exact_sizes;
    size_t most_alignment; /* that can be asked for */

    /* Returns what the allocator is, for the report. */
    const char *(*start)(void);
    enum result (*allocate)(struct block *block, const struct request *request);
    enum result (*resize)(struct block *block, size_t size);
    enum result (*release)(struct block *block);
    size_t (*size_of)(const struct block *block);

    /* Any of the rest may be NULL. */

    size_t (*footprint_of)(const struct block *block);
    bool (*is_at_home)(const struct block *block);
    enum result (*allocate_group)(void *home, size_t count, const size_t *sizes, void **addresses);

    /* Sets `real`, unless the interface has no such kind of zone. */
    enum result (*create_zone)(struct zone *zone, void *parent);
    enum result (*end_zone)(struct zone *zone, enum opcode reset_destroy_or_merge);
    void (*tidy)(void *home, enum opcode compact_or_purge);

    enum result (*change_handle)(struct block *block, enum opcode opcode, size_t size);
    unsigned (*state_of)(const struct block *block);

    /* Ends whatever `start` began, once every block has been freed. */
    void (*stop)(void);
};

extern const struct api native_api, zone_api, mac_api, libc_api;

/* Whether one of Octavo's options is other than 0. */
bool option_is_set(const char *name);

/* For calls that report as malloc does. The executor clears errno. */
static inline enum result result_of_pointer(const void *pointer)
{
    if (pointer)
        return RESULT_OK;
    return errno == ENOMEM ? RESULT_NO_MEMORY : RESULT_OTHER;
}

static inline enum result keep_address(struct block *block, void *address)
{
    if (address)
        block->address = address;
    return result_of_pointer(address);
}

/* realloc frees a block that is resized to nothing, where the language keeps it. */
static inline size_t at_least_one(size_t size)
{
    return size ? size : 1;
}

#endif
