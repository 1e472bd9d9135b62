/* The two interfaces of <octavo.h>. They differ in where a block goes when the script names no
 * zone: `native` uses the malloc family, and `zone` a zone that it makes for the purpose. */
#include "api.h"

#include <octavo.h>

static oct_zone *common_zone;

bool option_is_set(const char *name)
{
    size_t value = 0;
    return oct_get_option(name, &value) == 0 && value != 0;
}

static oct_zone *zone_for(void *home)
{
    return home ? home : common_zone;
}

static const char *start_native(void)
{
    return oct_is_checking() ? "Octavo " PACKAGE_VERSION ", checking" : "Octavo " PACKAGE_VERSION;
}

/* If there is no memory for the common zone, NULL names the default one. */
static const char *start_zone(void)
{
    common_zone = oct_zone_create(0, 0);
    return start_native();
}

static void stop_zone(void)
{
    oct_zone_destroy(common_zone);
}

static enum result allocate_in_zone(struct block *block, const struct request *request)
{
    oct_zone *zone = zone_for(block->home);
    switch (request->opcode) {
    case OP_ZERO:
        return keep_address(block, oct_zone_calloc(zone, 1, request->size));
    case OP_ALIGN:
        return keep_address(block, oct_zone_memalign(zone, request->alignment, request->size));
    case OP_NEAR:
        return keep_address(block, oct_zone_malloc_near(zone, request->neighbour, request->size));
    default:
        return keep_address(block, oct_zone_malloc(zone, request->size));
    }
}

static enum result allocate_native(struct block *block, const struct request *request)
{
    if (block->home || request->opcode == OP_NEAR)
        return allocate_in_zone(block, request);
    if (request->opcode == OP_ZERO)
        return keep_address(block, oct_calloc(1, request->size));
    if (request->opcode == OP_ALIGN)
        return keep_address(block, oct_memalign(request->alignment, request->size));
    return keep_address(block, oct_malloc(request->size));
}

static enum result resize_in_zone(struct block *block, size_t size)
{
    return keep_address(block, oct_zone_realloc(zone_for(block->home), block->address, size));
}

static enum result release_in_zone(struct block *block)
{
    oct_zone_free(zone_for(block->home), block->address);
    return RESULT_OK;
}

/* The malloc family takes the blocks of every zone but one in a buffer. */
static bool is_in_buffer(const struct block *block)
{
    return block->home && block->zone->buffer;
}

static enum result resize_native(struct block *block, size_t size)
{
    if (is_in_buffer(block))
        return resize_in_zone(block, size);
    return keep_address(block, oct_realloc(block->address, at_least_one(size)));
}

static enum result release_native(struct block *block)
{
    if (is_in_buffer(block))
        return release_in_zone(block);
    oct_free(block->address);
    return RESULT_OK;
}

static size_t size_of(const struct block *block)
{
    struct oct_block found;
    if (!is_in_buffer(block))
        return oct_malloc_usable_size(block->address);
    return oct_zone_block_at(block->home, block->address, &found) ? found.size : 0;
}

static bool is_at_home(const struct block *block)
{
    if (is_in_buffer(block))
        return (uintptr_t)block->address - (uintptr_t)block->zone->buffer <
               block->zone->buffer_size;
    oct_zone *zone = oct_zone_of(block->address);
    if (block->home)
        return zone == block->home;
    return zone == oct_default_zone() || (zone && zone == common_zone);
}

static enum result allocate_group(void *home, size_t count, const size_t *sizes, void **addresses)
{
    return result_of_pointer(oct_zone_malloc_group(zone_for(home), count, sizes, 0, addresses));
}

static enum result create_zone(struct zone *zone, void *parent)
{
    if (zone->buffer_size && !(zone->buffer = oct_malloc(zone->buffer_size)))
        return result_of_pointer(NULL);
    struct oct_zone_config config = {
        .limit = zone->limit,
        .flags = zone->no_free ? OCT_ZONE_NO_FREE : 0,
        .parent = parent,
        .capacity = zone->buffer_size,
        .buffer = zone->buffer,
    };
    zone->real = oct_zone_create_with(&config);
    enum result result = result_of_pointer(zone->real);
    if (!zone->real)
        oct_free(zone->buffer);
    return result;
}

/* In a script a merge always succeeds, even if it takes the parent past its limit. */
static enum result merge(struct zone *zone)
{
    int error = oct_zone_merge(zone->real);
    if (error == ENOMEM && zone->parent && zone->parent->limit) {
        oct_zone_set_limit(zone->parent->real, 0);
        error = oct_zone_merge(zone->real);
        oct_zone_set_limit(zone->parent->real, zone->parent->limit);
    }
    return error == 0 ? RESULT_OK : RESULT_OTHER;
}

static enum result end_zone(struct zone *zone, enum opcode opcode)
{
    if (opcode == OP_MERGE)
        return merge(zone);
    if (opcode == OP_RESET) {
        oct_zone_reset(zone->real);
    } else {
        oct_zone_destroy(zone->real);
        oct_free(zone->buffer);
    }
    return RESULT_OK;
}

static void tidy(void *home, enum opcode opcode)
{
    if (!home && opcode == OP_PURGE)
        oct_malloc_trim(0);
}

#define COMMON_TO_BOTH                                                                             \
    .is_octavo = true, .most_alignment = SIZE_MAX, .size_of = size_of, .is_at_home = is_at_home,   \
    .allocate_group = allocate_group, .create_zone = create_zone, .end_zone = end_zone,            \
    .tidy = tidy

const struct api native_api = {
    COMMON_TO_BOTH,          .name = "native",
    .start = start_native,   .allocate = allocate_native,
    .resize = resize_native, .release = release_native,
};

const struct api zone_api = {
    COMMON_TO_BOTH,           .name = "zone",
    .start = start_zone,      .allocate = allocate_in_zone,
    .resize = resize_in_zone, .release = release_in_zone,
    .stop = stop_zone,
};
