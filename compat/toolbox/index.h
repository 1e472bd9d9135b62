/* A chained hash table of links that lie inside their records. */
#ifndef OCTT_INDEX_H
#define OCTT_INDEX_H

#include "toolbox.h"

/* Each chain is sorted by rank, so of several records with one key the lowest is met first. */
struct link {
    struct link *next;
    uint32_t hash, rank;
};

/* All zeros is an empty index. bucket_count is 0 or a power of two. */
struct index {
    struct link **buckets;
    size_t bucket_count;
};

#define RECORD_OF(link, type, member) ((type *)(void *)((char *)(link)-offsetof(type, member)))

/* Makes room for `count` links in all. Returns false for want of memory. */
bool octt_reserve_index(struct index *index, size_t count);
void octt_link(struct index *index, struct link *link, uint32_t hash, uint32_t rank);
void octt_unlink(struct index *index, struct link *link);

/* The chain that holds every link with this hash. */
static inline struct link *chain_of(const struct index *index, uint32_t hash)
{
    return index->buckets ? index->buckets[hash & (index->bucket_count - 1)] : NULL;
}

/* Mixes a value into a hash. The result's low bits depend on all the bits of both. */
static inline uint32_t hash_more(uint32_t hash, uint32_t value)
{
    uint64_t product = ((uint64_t)hash << 32 | value) * UINT64_C(0x9E3779B97F4A7C15);
    product = (product ^ product >> 32) * UINT64_C(0xD6E8FEB86659FD93);
    return (uint32_t)(product >> 32);
}

/* One step of FNV-1a. */
static inline uint32_t hash_byte(uint32_t hash, uint8_t byte)
{
    return (hash ^ byte) * 16777619;
}

static inline uint32_t hash_bytes(const char *bytes, size_t count)
{
    uint32_t hash = 2166136261;
    for (size_t i = 0; i < count; i++)
        hash = hash_byte(hash, (uint8_t)bytes[i]);
    return hash;
}

/* A growing array of pointers. All zeros is an empty one. */
struct list {
    void **items;
    size_t count, capacity;
};

/* Makes room for one more item. Returns false for want of memory. */
bool octt_reserve_item(struct list *list);
void octt_remove_item(struct list *list, const void *item);

#endif
