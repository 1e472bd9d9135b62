/* The blocks and zones of a running script.
 *
 * The planner runs ahead of the executor by up to a batch of calls. It alone uses the fields that
 * say what a record is called and what belongs to it; the executor, those that say where it is. */
#ifndef HEAP_H
#define HEAP_H

#include "dice.h"
#include "language.h"
#include "store.h"

#include <string.h>

struct name {
    char word[LONGEST_WORD];
    uint32_t indices[MOST_INDICES]; /* one more than written, or 0 for none */
};

struct named {
    struct entry entry;
    struct name name;
};

struct zone {
    struct named named;
    struct ring blocks, children, siblings;
    struct zone *parent;
    size_t limit, buffer_size;
    bool no_free, is_child;

    void *real; /* the interface's zone; if NULL, the blocks come from the common heap */
    void *buffer;
    bool nested;  /* in its parent's real zone, which takes it along when it ends */
    size_t label; /* its place in the survey */
};

struct block {
    struct named named;
    struct zone *zone;
    bool is_handle;
    unsigned turn; /* the schedule's, and otherwise 0 */

    /* At most one of these two is set; neither, if the allocator refused the block. */
    char *address;
    char **master;
    size_t size;
    void *home; /* the real zone that holds it, or NULL */
    struct shadow *shadow;
    struct ring siblings;
};

extern struct pool block_pool, zone_pool;

static inline bool block_exists(const struct block *block)
{
    return block->address || block->master;
}

/* NULL for a refused block or an empty handle. */
static inline char *block_data(const struct block *block)
{
    return block->master ? *block->master : block->address;
}

/* The VM leaves the rest of a larger block alone, so that a script may ask for more than exists. */
#define MOST_USED_BYTES ((size_t)256 << 20)

static inline size_t used_part(size_t size)
{
    return size < MOST_USED_BYTES ? size : MOST_USED_BYTES;
}

struct name_text {
    char text[LONGEST_WORD + sizeof "[4294967295,4294967295]"];
};

struct name_text name_text(const struct name *name);

/* For a block, a zone or a key, which all begin with a `struct named`. */
#define NAME_OF(record) name_text(&((const struct named *)(record))->name).text

static inline bool is_same_name(const struct named *one, const struct named *other)
{
    return memcmp(&one->name, &other->name, sizeof one->name) == 0;
}

/* `sum` is that of the name's word. */
static inline size_t name_hash(uint64_t sum, uint32_t first_index, uint32_t second_index)
{
    return (size_t)scramble(sum + ((uint64_t)first_index << 32 | second_index));
}

/* The record in `table` with the name and the hash of `key`, or NULL. */
static inline void *name_find(const struct table *table, const struct named *key)
{
    struct entry *entry = table_chain(table, key->entry.hash);
    while (entry && (entry->hash != key->entry.hash || !is_same_name((struct named *)entry, key)))
        entry = entry->next;
    return entry;
}

#endif
