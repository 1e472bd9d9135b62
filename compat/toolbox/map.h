/* A resource file's map, in memory. */
#ifndef OCTT_MAP_H
#define OCTT_MAP_H

#include "fork.h"
#include "index.h"

#define NOT_ON_DISK UINT32_MAX
#define UNKNOWN     UINT32_MAX

struct type {
    struct link link;
    ResType code;
    struct list resources; /* in map order; never empty */
};

/* A resource's stored bytes are `pending` if it has any, and otherwise its item in the fork. One
 * that has been added but not yet written has neither. */
struct resource {
    struct link by_id, by_name;
    ResType type;
    short id;
    uint8_t attributes;
    bool is_new; /* added, and not written since */
    Handle handle;
    struct map *map; /* NULL once it has left its map */
    StringPtr name;  /* NULL if it has none */
    uint8_t *pending;
    uint32_t item;     /* the offset in the fork's data, or NOT_ON_DISK */
    uint32_t size;     /* of the stored bytes, or UNKNOWN until the item has been looked at */
    uint32_t reserved; /* what it is expected to take at the next update */
    unsigned pins;     /* calls that are using the record, and so put off its freeing */
};

struct map {
    struct map *older;
    struct fork *fork; /* NULL for the System file */
    short number;
    uint16_t attributes;      /* those in effect */
    uint16_t kept_attributes; /* read from the file, and only written back */
    THz zone;                 /* where resources are loaded; NULL for the application zone */
    struct extent data;       /* the items' place in the fork */
    struct list types;        /* in map order */
    struct index by_type, by_id, by_name;
    size_t resource_count;
    size_t name_bytes; /* = the sum of each name's length + 1 */
    uint32_t next_rank;
    bool is_measured;       /* every resource's `reserved` is set, */
    int64_t reserved_bytes; /* and this is their sum */
};

static inline bool has_stored_bytes(const struct resource *resource)
{
    return resource->pending || resource->item != NOT_ON_DISK;
}

struct type *octt_find_type(const struct map *map, ResType code);

/* Of several, these find the first in map order. */
struct resource *octt_find_id(const struct map *map, ResType type, short id);
struct resource *octt_find_name(const struct map *map, ResType type, ConstStringPtr name);

/* Makes room for `count` resources in all. This and the next two fail only for want of memory, and
 * then change nothing. */
bool octt_reserve_resources(struct map *map, size_t count);

/* Adds a resource with no bytes, after the others of its type. */
struct resource *octt_add_resource(struct map *map, ResType type, short id, ConstStringPtr name);
bool octt_rename_resource(struct resource *resource, short id, ConstStringPtr name);

/* These free records, but leave handles and the fork alone. */
void octt_remove_resource(struct resource *resource);
void octt_free_map(struct map *map);

void octt_unpin(struct resource *resource);

/* Steps through a map's resources in order. Start with zeros. */
struct cursor {
    size_t type, resource;
};

struct resource *octt_next_resource(const struct map *map, struct cursor *cursor);

#define FOR_EACH_RESOURCE(each, map)                                                               \
    for (struct cursor cursor = {0}; ((each) = octt_next_resource(map, &cursor));)

#endif
