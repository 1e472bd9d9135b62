/* The resource fork as it is stored. */
#include "map_format.h"

enum {
    /* In the map's header */
    ATTRIBUTES = 22,
    TYPE_LIST = 24,
    NAME_LIST = 26,

    TYPE_SIZE = 8,       /* a code, a count less 1, and the references' offset in the type list */
    REFERENCE_SIZE = 12, /* an id, a name's offset, attributes, an item's offset, and 4 unused */
    LENGTH_SIZE = 4,     /* what an item starts with */
    NO_NAME = 0xFFFF,

    MAX_MAC_OFFSET = 0x7FFF, /* the Mac read the map's offsets as signed */
    MAX_OFFSET = 0xFFFF,
    MAX_ITEM_OFFSET = 0xFFFFFF,
    MAX_RESOURCES = MAX_OFFSET / REFERENCE_SIZE,
    MAX_MAP_REACH = 3 * MAX_OFFSET + 256 /* no offset leads further into a map */
};

static OSErr read_fork(const struct map *map, int64_t offset, void *buffer, size_t count)
{
    OSErr result = octt_read_fork(map->fork, offset, buffer, &count);
    if (result == eofErr)
        return mapReadErr;
    return result;
}

/* The map's bytes. */
struct image {
    const uint8_t *bytes;
    size_t length;
};

static const uint8_t *piece(struct image image, size_t offset, size_t count)
{
    return offset <= image.length && count <= image.length - offset ? image.bytes + offset : NULL;
}

static size_t count_at(const uint8_t *bytes)
{
    return (uint16_t)(get16(bytes) + 1);
}

static OSErr parse_reference(struct map *map, struct image image, ResType type,
                             const uint8_t *reference)
{
    ConstStringPtr name = NULL;
    if (get16(reference + 2) != NO_NAME) {
        size_t offset = (size_t)get16(image.bytes + NAME_LIST) + get16(reference + 2);
        name = piece(image, offset, 1);
        if (!name || !piece(image, offset + 1, name[0]))
            return mapReadErr;
    }
    uint32_t item = get32(reference + 4) & MAX_ITEM_OFFSET;
    if (!is_within(item, LENGTH_SIZE, map->data.length))
        return mapReadErr;
    struct resource *resource = octt_add_resource(map, type, (short)get16(reference), name);
    if (!resource)
        return memFullErr;
    resource->attributes = reference[4] & (uint8_t)~resChanged;
    resource->item = item;
    return noErr;
}

static OSErr parse_map(struct map *map, struct image image)
{
    size_t list = get16(image.bytes + TYPE_LIST), total = 0;
    const uint8_t *count = piece(image, list, 2);
    const uint8_t *types = count ? piece(image, list + 2, count_at(count) * TYPE_SIZE) : NULL;
    if (!types)
        return mapReadErr;
    const uint8_t *end = types + count_at(count) * TYPE_SIZE;

    /* Types could share their references, and so claim many more than the map holds. */
    for (const uint8_t *type = types; type < end; type += TYPE_SIZE)
        total += count_at(type + 4);
    if (total > MAX_RESOURCES || total * REFERENCE_SIZE > image.length)
        return mapReadErr;
    if (!octt_reserve_resources(map, total))
        return memFullErr;

    OSErr result = noErr;
    for (const uint8_t *type = types; type < end && result == noErr; type += TYPE_SIZE) {
        size_t size = count_at(type + 4) * REFERENCE_SIZE;
        const uint8_t *references = piece(image, list + get16(type + 6), size);
        if (!references)
            return mapReadErr;
        for (size_t offset = 0; offset < size && result == noErr; offset += REFERENCE_SIZE)
            result = parse_reference(map, image, get32(type), references + offset);
    }

    /* Ordinary files have mapReadOnly's bit set, so it counts only when a program sets it. */
    uint16_t attributes = get16(image.bytes + ATTRIBUTES);
    map->kept_attributes = attributes & mapReadOnly;
    map->attributes = attributes & (uint16_t) ~(mapReadOnly | mapChanged);
    return result;
}

OSErr octt_read_map(struct map *map)
{
    uint8_t header[16];
    OSErr result = read_fork(map, 0, header, sizeof header);
    if (result != noErr)
        return result;
    int64_t length = octt_fork_length(map->fork);
    struct extent place = {get32(header + 4), get32(header + 12)};
    map->data = (struct extent){get32(header), get32(header + 8)};
    if (!is_within(map->data.start, map->data.length, length) ||
        !is_within(place.start, place.length, length) || place.length < MAP_HEADER_SIZE + 2)
        return mapReadErr;

    size_t size = at_most(place.length, MAX_MAP_REACH);
    uint8_t *bytes = oct_malloc(size);
    if (!bytes)
        return memFullErr;
    result = read_fork(map, place.start, bytes, size);
    if (result == noErr)
        result = parse_map(map, (struct image){bytes, size});
    oct_free(bytes);
    return result;
}

OSErr octt_measure(struct resource *resource)
{
    const struct map *map = resource->map;
    uint8_t length[LENGTH_SIZE];
    if (resource->size != UNKNOWN)
        return noErr;
    OSErr result = read_fork(map, map->data.start + resource->item, length, sizeof length);
    if (result != noErr)
        return result;
    if (get32(length) > maxSize ||
        !is_within(resource->item + LENGTH_SIZE, get32(length), map->data.length))
        return mapReadErr;
    resource->size = get32(length);
    return noErr;
}

OSErr octt_read_stored(const struct resource *resource, size_t offset, void *buffer, size_t count)
{
    if (count == 0)
        return noErr;
    if (resource->pending) {
        memcpy(buffer, resource->pending + offset, count);
        return noErr;
    }
    int64_t start = resource->map->data.start + resource->item + LENGTH_SIZE;
    return read_fork(resource->map, start + (int64_t)offset, buffer, count);
}

static size_t name_list_offset(size_t types, size_t resources)
{
    return MAP_HEADER_SIZE + 2 + types * TYPE_SIZE + resources * REFERENCE_SIZE;
}

bool octt_has_room_for(const struct map *map, ResType type)
{
    size_t types = map->types.count + !octt_find_type(map, type);
    return name_list_offset(types, map->resource_count + 1) <= MAX_MAC_OFFSET;
}

bool octt_has_room_for_name(const struct map *map, ConstStringPtr name, ConstStringPtr old)
{
    return length_of(name) == 0 ||
           map->name_bytes + name[0] + 1 - (old ? old[0] + 1U : 0) <= MAX_OFFSET;
}

/* Items must start within 16M, so the largest goes last if they would not otherwise. Returns it, or
 * NULL if they fit in order. */
static struct resource *last_item(const struct map *map)
{
    struct resource *resource, *largest = NULL;
    if (map->reserved_bytes <= MAX_ITEM_OFFSET)
        return NULL;
    FOR_EACH_RESOURCE (resource, map)
        if (!largest || resource->reserved > largest->reserved)
            largest = resource;
    return largest;
}

static bool items_fit(const struct map *map)
{
    const struct resource *last = last_item(map);
    return !last || map->reserved_bytes - last->reserved <= MAX_ITEM_OFFSET;
}

static void set_reserved(struct resource *resource, uint32_t reserved)
{
    resource->map->reserved_bytes += (int64_t)reserved - resource->reserved;
    resource->reserved = reserved;
}

static OSErr reserve_stored_bytes(struct map *map)
{
    struct resource *resource;
    FOR_EACH_RESOURCE (resource, map) {
        if (!has_stored_bytes(resource))
            continue;
        OSErr result = octt_measure(resource);
        if (result != noErr)
            return result;
        set_reserved(resource, LENGTH_SIZE + resource->size);
    }
    map->is_measured = true;
    return noErr;
}

OSErr octt_reserve_bytes(struct resource *resource, size_t size)
{
    OSErr result = noErr;
    if (!resource->map->is_measured && (result = reserve_stored_bytes(resource->map)) != noErr)
        return result;
    uint32_t before = resource->reserved;
    set_reserved(resource, LENGTH_SIZE + (uint32_t)size);
    if (items_fit(resource->map))
        return noErr;
    set_reserved(resource, before);
    return dskFulErr;
}

/* Where each item goes, when asked in map order. */
struct layout {
    const struct resource *last;
    size_t next, length;
};

static size_t place_item(struct layout *layout, const struct resource *resource)
{
    if (resource == layout->last)
        return layout->length - resource->reserved;
    layout->next += resource->reserved;
    return layout->next - resource->reserved;
}

static OSErr encode_items(const struct map *map, struct layout layout, uint8_t *data)
{
    struct resource *resource;
    FOR_EACH_RESOURCE (resource, map) {
        uint8_t *item = data + place_item(&layout, resource);
        put32(item, resource->size);
        OSErr result = octt_read_stored(resource, 0, item + LENGTH_SIZE, resource->size);
        if (result != noErr)
            return result;
    }
    return noErr;
}

static void encode_map(const struct map *map, struct layout layout, uint8_t *bytes)
{
    uint8_t *list = bytes + MAP_HEADER_SIZE, *reference = list + 2 + map->types.count * TYPE_SIZE;
    uint8_t *names = reference + map->resource_count * REFERENCE_SIZE;
    size_t name_offset = 0;
    put16(bytes + ATTRIBUTES, (map->attributes & ~(unsigned)mapChanged) | map->kept_attributes);
    put16(bytes + TYPE_LIST, MAP_HEADER_SIZE);
    put16(bytes + NAME_LIST, (size_t)(names - bytes));
    put16(list, map->types.count - 1);
    for (size_t i = 0; i < map->types.count; i++) {
        const struct type *type = map->types.items[i];
        uint8_t *entry = list + 2 + i * TYPE_SIZE;
        put32(entry, type->code);
        put16(entry + 4, type->resources.count - 1);
        put16(entry + 6, (size_t)(reference - list));
        for (size_t j = 0; j < type->resources.count; j++, reference += REFERENCE_SIZE) {
            const struct resource *resource = type->resources.items[j];
            put16(reference, (uint16_t)resource->id);
            put16(reference + 2, resource->name ? name_offset : NO_NAME);
            put32(reference + 4, place_item(&layout, resource));
            reference[4] = resource->attributes & (uint8_t)~resChanged;
            if (resource->name) {
                copy_string(names + name_offset, resource->name);
                name_offset += resource->name[0] + 1U;
            }
        }
    }
}

/* The header's reserved bytes were the system's and the application's to use, and are kept. */
static OSErr encode_fork(const struct map *map, struct layout layout, size_t map_length,
                         uint8_t *bytes)
{
    uint8_t *map_bytes = bytes + FORK_HEADER_SIZE + layout.length;
    OSErr result = read_fork(map, 0, bytes, at_most(map->data.start, FORK_HEADER_SIZE));
    put32(bytes, FORK_HEADER_SIZE);
    put32(bytes + 4, FORK_HEADER_SIZE + layout.length);
    put32(bytes + 8, layout.length);
    put32(bytes + 12, map_length);
    memcpy(map_bytes, bytes, 16);
    encode_map(map, layout, map_bytes);
    if (result == noErr)
        result = encode_items(map, layout, bytes + FORK_HEADER_SIZE);
    return result;
}

OSErr octt_write_map(struct map *map)
{
    OSErr result = reserve_stored_bytes(map);
    if (result != noErr)
        return result;
    size_t names = name_list_offset(map->types.count, map->resource_count);
    if (!items_fit(map) || names > MAX_OFFSET || map->name_bytes > MAX_OFFSET)
        return dskFulErr;

    struct layout layout = {last_item(map), 0, (size_t)map->reserved_bytes};
    size_t map_length = names + map->name_bytes;
    size_t length = FORK_HEADER_SIZE + layout.length + map_length;
    uint8_t *bytes = oct_calloc(1, length);
    if (!bytes)
        return memFullErr;
    result = encode_fork(map, layout, map_length, bytes);
    if (result == noErr)
        result = octt_replace_fork(map->fork, bytes, length);
    oct_free(bytes);
    if (result != noErr)
        return result;

    struct resource *resource;
    map->data = (struct extent){FORK_HEADER_SIZE, (int64_t)layout.length};
    FOR_EACH_RESOURCE (resource, map) {
        resource->item = (uint32_t)place_item(&layout, resource);
        oct_free(resource->pending);
        resource->pending = NULL;
    }
    return noErr;
}
