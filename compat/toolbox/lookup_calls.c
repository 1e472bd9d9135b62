/* The Resource Manager's calls that search the chain. */
#include "chain.h"

enum {
    FIRST_UNIQUE_ID = 128,
    STRING_TYPE = 0x53545220,     /* 'STR ' */
    STRING_LIST_TYPE = 0x53545223 /* 'STR#' */
};

enum reach {
    ONE_FILE,
    FROM_CURRENT,
    ALL_FILES
};

static const struct map *first_map(enum reach reach)
{
    return reach == ALL_FILES ? octt_chain.newest : octt_chain.current;
}

static const struct map *next_map(const struct map *map, enum reach reach)
{
    return reach == ONE_FILE ? NULL : map->older;
}

static size_t count_in(const struct map *map, ResType code)
{
    const struct type *type = octt_find_type(map, code);
    return type ? type->resources.count : 0;
}

static size_t count_resources(ResType type, enum reach reach)
{
    size_t count = 0;
    for (const struct map *map = first_map(reach); map; map = next_map(map, reach))
        count += count_in(map, type);
    return count;
}

static struct resource *find_id(ResType type, short id, enum reach reach)
{
    struct resource *found = NULL;
    for (const struct map *map = first_map(reach); map && !found; map = next_map(map, reach))
        found = octt_find_id(map, type, id);
    return found;
}

/* As on the Mac, a type that no searched file has is no error. */
static OSErr deliver(struct resource *resource, ResType type, enum reach reach, bool load,
                     Handle *handle)
{
    *handle = NULL;
    if (resource)
        return octt_fetch(resource, load, handle);
    return count_resources(type, reach) > 0 ? resNotFound : noErr;
}

static Handle get_by_id(ResType type, short id, enum reach reach)
{
    Handle handle;
    enter();
    leave(deliver(find_id(type, id, reach), type, reach, octt_chain.is_loading, &handle));
    return handle;
}

CALL Handle GetResource(ResType type, short theID)
{
    return get_by_id(type, theID, FROM_CURRENT);
}

CALL Handle Get1Resource(ResType type, short theID)
{
    return get_by_id(type, theID, ONE_FILE);
}

static Handle get_by_name(ResType type, ConstStringPtr name, enum reach reach)
{
    struct resource *found = NULL;
    Handle handle;
    enter();
    for (const struct map *map = first_map(reach); map && !found; map = next_map(map, reach))
        found = octt_find_name(map, type, name);
    leave(deliver(found, type, reach, octt_chain.is_loading, &handle));
    return handle;
}

CALL Handle GetNamedResource(ResType type, ConstStr255Param name)
{
    return get_by_name(type, name, FROM_CURRENT);
}

CALL Handle Get1NamedResource(ResType type, ConstStr255Param name)
{
    return get_by_name(type, name, ONE_FILE);
}

static Handle get_by_number(ResType type, short number, enum reach reach)
{
    Handle handle = NULL;
    OSErr result = resNotFound;
    size_t index = (size_t)(number - 1);
    enter();
    for (const struct map *map = first_map(reach); map && number > 0; map = next_map(map, reach)) {
        size_t count = count_in(map, type);
        if (index < count) {
            struct resource *found = octt_find_type(map, type)->resources.items[index];
            result = octt_fetch(found, octt_chain.is_loading, &handle);
            break;
        }
        index -= count;
    }
    leave(result);
    return handle;
}

CALL Handle GetIndResource(ResType type, short number)
{
    return get_by_number(type, number, ALL_FILES);
}

CALL Handle Get1IndResource(ResType type, short number)
{
    return get_by_number(type, number, ONE_FILE);
}

static short leave_with_count(size_t count)
{
    leave(noErr);
    return (short)at_most((int64_t)count, INT16_MAX);
}

CALL short CountResources(ResType type)
{
    enter();
    return leave_with_count(count_resources(type, ALL_FILES));
}

CALL short Count1Resources(ResType type)
{
    enter();
    return leave_with_count(count_resources(type, ONE_FILE));
}

/* Counts the distinct types of all files, and stops at the one whose number is `wanted`. */
static size_t walk_types(size_t wanted, ResType *found)
{
    size_t count = 0;
    for (const struct map *map = octt_chain.newest; map; map = map->older) {
        for (size_t i = 0; i < map->types.count; i++) {
            ResType code = ((const struct type *)map->types.items[i])->code;
            const struct map *newest = octt_chain.newest;
            while (newest != map && !octt_find_type(newest, code))
                newest = newest->older;
            if (newest == map && ++count == wanted) {
                *found = code;
                return count;
            }
        }
    }
    return count;
}

CALL short CountTypes(void)
{
    enter();
    return leave_with_count(walk_types(0, &(ResType){0}));
}

CALL short Count1Types(void)
{
    enter();
    return leave_with_count(octt_chain.current->types.count);
}

CALL void GetIndType(ResType *type, short number)
{
    ResType found = 0;
    enter();
    walk_types((size_t)number, &found);
    if (type)
        *type = found;
    leave(noErr);
}

CALL void Get1IndType(ResType *type, short number)
{
    enter();
    const struct list *types = &octt_chain.current->types;
    size_t index = (size_t)(number - 1);
    if (type)
        *type = index < types->count ? ((const struct type *)types->items[index])->code : 0;
    leave(noErr);
}

/* Each search goes on from the last, so filling a file does not take quadratic time. */
static short unique_id(ResType type, enum reach reach)
{
    static short last = INT16_MAX;
    enter();
    for (int tries = FIRST_UNIQUE_ID; tries <= INT16_MAX; tries++) {
        short id = last = (short)(last == INT16_MAX ? FIRST_UNIQUE_ID : last + 1);
        if (!find_id(type, id, reach)) {
            leave(noErr);
            return id;
        }
    }
    leave(addResFailed);
    return 0;
}

CALL short UniqueID(ResType type)
{
    return unique_id(type, ALL_FILES);
}

CALL short Unique1ID(ResType type)
{
    return unique_id(type, ONE_FILE);
}

CALL StringHandle GetString(short theID)
{
    return (StringHandle)get_by_id(STRING_TYPE, theID, FROM_CURRENT);
}

/* A list is a count, and then that many strings with nothing between them. */
static void copy_from_list(const uint8_t *list, size_t size, short number, StringPtr string)
{
    if (size < 2 || number < 1 || number > get16(list))
        return;
    size_t offset = 2;
    while (--number > 0 && offset < size)
        offset += list[offset] + 1U;
    if (offset < size && list[offset] < size - offset)
        copy_string(string, list + offset);
}

CALL void GetIndString(StringPtr string, short theID, short number)
{
    Handle list;
    SInt8 state;
    OSErr result;
    if (!string)
        return;
    string[0] = 0;
    enter();
    do {
        struct resource *found = find_id(STRING_LIST_TYPE, theID, FROM_CURRENT);
        result = deliver(found, STRING_LIST_TYPE, FROM_CURRENT, true, &list);
    } while (list && !hold_still(list, &state));
    if (list) {
        copy_from_list((const uint8_t *)*list, (size_t)GetHandleSize(list), number, string);
        HSetState(list, state);
    }
    leave(result);
}
