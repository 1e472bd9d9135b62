/* A resource file's map, in memory. */
#include "map.h"

#include "roman.h"

static uint32_t hash_id(ResType type, short id)
{
    return hash_more(type, (uint16_t)id);
}

static uint32_t hash_name(ResType type, ConstStringPtr name)
{
    uint32_t hash = name[0];
    for (size_t i = 1; i <= name[0]; i++)
        hash = hash_byte(hash, octt_upper(name[i]));
    return hash_more(type, hash);
}

static bool is_same_resource_name(ConstStringPtr a, ConstStringPtr b)
{
    if (a[0] != b[0])
        return false;
    for (size_t i = 1; i <= a[0]; i++)
        if (a[i] != b[i] && octt_upper(a[i]) != octt_upper(b[i]))
            return false;
    return true;
}

struct type *octt_find_type(const struct map *map, ResType code)
{
    for (struct link *link = chain_of(&map->by_type, hash_id(code, 0)); link; link = link->next) {
        struct type *type = RECORD_OF(link, struct type, link);
        if (type->code == code)
            return type;
    }
    return NULL;
}

struct resource *octt_find_id(const struct map *map, ResType type, short id)
{
    for (struct link *link = chain_of(&map->by_id, hash_id(type, id)); link; link = link->next) {
        struct resource *resource = RECORD_OF(link, struct resource, by_id);
        if (resource->id == id && resource->type == type)
            return resource;
    }
    return NULL;
}

struct resource *octt_find_name(const struct map *map, ResType type, ConstStringPtr name)
{
    if (length_of(name) == 0)
        return NULL;
    uint32_t hash = hash_name(type, name);
    for (struct link *link = chain_of(&map->by_name, hash); link; link = link->next) {
        struct resource *resource = RECORD_OF(link, struct resource, by_name);
        if (link->hash == hash && resource->type == type &&
            is_same_resource_name(resource->name, name))
            return resource;
    }
    return NULL;
}

/* With tables a quarter full, most lookups meet their record first. */
bool octt_reserve_resources(struct map *map, size_t count)
{
    return octt_reserve_index(&map->by_id, 4 * count) &&
           octt_reserve_index(&map->by_name, 4 * count);
}

static bool copy_name(ConstStringPtr name, StringPtr *copy)
{
    *copy = NULL;
    if (length_of(name) > 0 && (*copy = oct_malloc(name[0] + 1U)))
        copy_string(*copy, name);
    return *copy || length_of(name) == 0;
}

static void link_resource(struct resource *resource, uint32_t rank)
{
    struct map *map = resource->map;
    octt_link(&map->by_id, &resource->by_id, hash_id(resource->type, resource->id), rank);
    if (resource->name) {
        octt_link(&map->by_name, &resource->by_name, hash_name(resource->type, resource->name),
                  rank);
        map->name_bytes += resource->name[0] + 1U;
    }
}

static void unlink_resource(struct resource *resource)
{
    struct map *map = resource->map;
    octt_unlink(&map->by_id, &resource->by_id);
    if (resource->name) {
        octt_unlink(&map->by_name, &resource->by_name);
        map->name_bytes -= resource->name[0] + 1U;
    }
}

/* Returns the type, with room for one more resource. */
static struct type *ensure_type(struct map *map, ResType code)
{
    struct type *type = octt_find_type(map, code);
    if (type)
        return octt_reserve_item(&type->resources) ? type : NULL;
    if (!octt_reserve_item(&map->types) ||
        !octt_reserve_index(&map->by_type, map->types.count + 1) ||
        !(type = oct_calloc(1, sizeof *type)))
        return NULL;
    if (!octt_reserve_item(&type->resources)) {
        oct_free(type);
        return NULL;
    }
    type->code = code;
    map->types.items[map->types.count++] = type;
    octt_link(&map->by_type, &type->link, hash_id(code, 0), 0);
    return type;
}

static void free_type(struct type *type)
{
    oct_free(type->resources.items);
    oct_free(type);
}

struct resource *octt_add_resource(struct map *map, ResType type, short id, ConstStringPtr name)
{
    struct resource *resource = oct_malloc(sizeof *resource);
    struct type *group;
    if (!resource)
        return NULL;
    *resource =
        (struct resource){.type = type, .id = id, .map = map, .item = NOT_ON_DISK, .size = UNKNOWN};
    if (!copy_name(name, &resource->name) ||
        !octt_reserve_resources(map, map->resource_count + 1) ||
        !(group = ensure_type(map, type))) {
        oct_free(resource->name);
        oct_free(resource);
        return NULL;
    }
    group->resources.items[group->resources.count++] = resource;
    map->resource_count++;
    link_resource(resource, map->next_rank++);
    return resource;
}

bool octt_rename_resource(struct resource *resource, short id, ConstStringPtr name)
{
    StringPtr copy;
    if (!copy_name(name, &copy))
        return false;
    unlink_resource(resource);
    oct_free(resource->name);
    resource->name = copy;
    resource->id = id;
    link_resource(resource, resource->by_id.rank);
    return true;
}

static void free_resource(struct resource *resource)
{
    resource->map = NULL;
    if (resource->pins > 0)
        return;
    oct_free(resource->name);
    oct_free(resource->pending);
    oct_free(resource);
}

void octt_unpin(struct resource *resource)
{
    resource->pins--;
    if (!resource->map)
        free_resource(resource);
}

void octt_remove_resource(struct resource *resource)
{
    struct map *map = resource->map;
    struct type *type = octt_find_type(map, resource->type);
    octt_remove_item(&type->resources, resource);
    if (type->resources.count == 0) {
        octt_unlink(&map->by_type, &type->link);
        octt_remove_item(&map->types, type);
        free_type(type);
    }
    unlink_resource(resource);
    map->resource_count--;
    map->reserved_bytes -= resource->reserved;
    free_resource(resource);
}

void octt_free_map(struct map *map)
{
    struct resource *resource;
    FOR_EACH_RESOURCE (resource, map)
        free_resource(resource);
    for (size_t i = 0; i < map->types.count; i++)
        free_type(map->types.items[i]);
    oct_free(map->types.items);
    oct_free(map->by_type.buckets);
    oct_free(map->by_id.buckets);
    oct_free(map->by_name.buckets);
    oct_free(map);
}

struct resource *octt_next_resource(const struct map *map, struct cursor *cursor)
{
    for (; cursor->type < map->types.count; cursor->type++, cursor->resource = 0) {
        const struct type *type = map->types.items[cursor->type];
        if (cursor->resource < type->resources.count)
            return type->resources.items[cursor->resource++];
    }
    return NULL;
}
