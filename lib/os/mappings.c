/* The table of mappings, for systems that take back only whole ones. */
#include "backend.h"

#include <string.h>

/* Mappings grow with the heap, so this many cover far more than the memory that there is. */
#define MOST_MAPPINGS (sizeof(void *) == 8 ? 32768 : 2048)

/* By address. No lock is taken under this one, and these systems have no fork. */
static oct_mutex mutex = OCT_MUTEX_INITIALIZER;
static struct mapping mappings[MOST_MAPPINGS];
static size_t mapping_count;

/* The first mapping that ends above `address`, or the table's end. */
static struct mapping *first_above(const void *address)
{
    size_t low = 0, high = mapping_count;

    while (low < high) {
        size_t middle = (low + high) / 2;

        if ((uintptr_t)mappings[middle].start + (mappings[middle].size - 1) < (uintptr_t)address)
            low = middle + 1;
        else
            high = middle;
    }
    return &mappings[low];
}

bool oct_mapping_add(struct mapping mapping)
{
    oct_system_lock(&mutex);

    bool has_room = mapping_count < MOST_MAPPINGS;
    if (has_room) {
        struct mapping *place = first_above(mapping.start);

        memmove(place + 1, place, distance(place, mappings + mapping_count++));
        *place = mapping;
    }
    oct_system_unlock(&mutex);
    return has_room;
}

bool oct_mapping_at(const void *address, struct mapping *found)
{
    oct_system_lock(&mutex);

    const struct mapping *mapping = first_above(address);
    *found = mapping < mappings + mapping_count ? *mapping : (struct mapping){0};
    oct_system_unlock(&mutex);
    return distance(found->start, address) < found->size;
}

void oct_os_narrow_to_mappings(char **start, char **end)
{
    struct mapping mapping;

    if (oct_mapping_at(*start, &mapping) && mapping.start != *start)
        *start = mapping.start + mapping.size;
    if (oct_mapping_at(*end, &mapping))
        *end = mapping.start;
}

bool oct_os_unmap(void *start, size_t size)
{
    char *from = start, *to = from + size;

    oct_os_narrow_to_mappings(&from, &to);
    if (from != start || distance(from, to) != size || !oct_os_may_request())
        return false;
    oct_system_lock(&mutex);

    struct mapping *first = first_above(from), *end = first_above(to);
    for (const struct mapping *mapping = first; mapping < end; mapping++)
        oct_os_release(mapping);
    memmove(first, end, distance(end, mappings + mapping_count));
    mapping_count -= (size_t)(end - first);
    oct_system_unlock(&mutex);
    return true;
}
