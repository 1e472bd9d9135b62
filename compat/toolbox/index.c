/* A chained hash table, and a growing array. */
#include "index.h"

bool octt_reserve_index(struct index *index, size_t count)
{
    if (count <= index->bucket_count)
        return true;
    struct index larger = {NULL, 16};
    while (larger.bucket_count < count)
        larger.bucket_count *= 2;
    larger.buckets = oct_calloc(larger.bucket_count, sizeof(struct link *));
    if (!larger.buckets)
        return false;

    for (size_t i = 0; i < index->bucket_count; i++) {
        for (struct link *link = index->buckets[i], *next; link; link = next) {
            next = link->next;
            octt_link(&larger, link, link->hash, link->rank);
        }
    }
    oct_free(index->buckets);
    *index = larger;
    return true;
}

void octt_link(struct index *index, struct link *link, uint32_t hash, uint32_t rank)
{
    struct link **place = &index->buckets[hash & (index->bucket_count - 1)];
    while (*place && (*place)->rank < rank)
        place = &(*place)->next;
    *link = (struct link){*place, hash, rank};
    *place = link;
}

void octt_unlink(struct index *index, struct link *link)
{
    struct link **place = &index->buckets[link->hash & (index->bucket_count - 1)];
    while (*place != link)
        place = &(*place)->next;
    *place = link->next;
}

bool octt_reserve_item(struct list *list)
{
    if (list->count < list->capacity)
        return true;
    size_t capacity = list->capacity ? 2 * list->capacity : 4;
    void **items = oct_reallocarray(list->items, capacity, sizeof *items);
    if (!items)
        return false;
    *list = (struct list){items, list->count, capacity};
    return true;
}

void octt_remove_item(struct list *list, const void *item)
{
    size_t i = 0;
    while (list->items[i] != item)
        i++;
    list->count--;
    memmove(list->items + i, list->items + i + 1, (list->count - i) * sizeof *list->items);
}
