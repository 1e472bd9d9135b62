/* The map from any address to its segment's kind and descriptor. Its tables are never unmapped, so
 * a look-up needs no lock. */
#ifndef OCT_MAP_H
#define OCT_MAP_H

#include "span.h"

/* All that Linux gives unasked. Each bit doubles the root, which counts against `ulimit -v`. */
#ifdef __x86_64__
#define WIDE_ADDRESS_BITS 47
#else
#define WIDE_ADDRESS_BITS 48
#endif

#define ADDRESS_BITS (sizeof(void *) == 8 ? WIDE_ADDRESS_BITS : 32)
#define LEAF_SHIFT   (OCT_HAS_PAGING ? 30 : 26) /* without paging, a table costs its whole size */
#define LEAF_SIZE    ((size_t)1 << LEAF_SHIFT)
#define LEAF_COUNT   ((size_t)1 << (ADDRESS_BITS - LEAF_SHIFT))
#define TABLE_SIZE   ((OCT_HAS_PAGING ? 4 : 1) * MIB) /* what one table of descriptors covers */
#define STRETCH_SIZE MIB /* the farthest that a search for a span's start goes */
#define HUGE_PAGE    (2 * MIB)

struct leaf {
    _Atomic uint8_t kinds[LEAF_SIZE / SEGMENT_SIZE];
#if OCT_CHECKING
    CHECK_LEAF_FIELDS
#endif
    _Atomic(struct span *) tables[LEAF_SIZE / TABLE_SIZE];
    /* The start of the span that last reached into each stretch from below. May be stale. */
    _Atomic(char *) entrants[LEAF_SIZE / STRETCH_SIZE];
    _Atomic bool huge[LEAF_SIZE / HUGE_PAGE]; /* the kernel may have been asked for one here */
    bool committed[OCT_NEEDS_COMMIT ? LEAF_SIZE / SEGMENT_SIZE : 1]; /* see range.h */
};

/* An entry of the root is 0, or where the kind of address 0 would lie if its leaf's array went back
 * that far: so free adds a segment's number to it, and has nothing to mask. */
extern INTERNAL atomic_uintptr_t oct_map_root[LEAF_COUNT];
extern INTERNAL struct leaf oct_map_empty_leaf;

static inline bool is_mappable(const void *address)
{
    return (uintptr_t)address >> LEAF_SHIFT < LEAF_COUNT;
}

ALWAYS_INLINE uintptr_t kinds_before_leaf(size_t index)
{
    return index * (LEAF_SIZE / SEGMENT_SIZE);
}

/* An address that is not mappable gets the answers of one that is. */
ALWAYS_INLINE struct leaf *leaf_of(const void *address)
{
    size_t index = ((uintptr_t)address >> LEAF_SHIFT) % LEAF_COUNT;
    uintptr_t origin = load_relaxed(oct_map_root[index]);

    return LIKELY(origin) ? (struct leaf *)(origin + kinds_before_leaf(index))
                          : &oct_map_empty_leaf;
}

#define LEAF_ENTRY(array, address, unit)                                                           \
    (leaf_of(address)->array[offset_in(address, LEAF_SIZE) / (unit)])

ALWAYS_INLINE unsigned kind_at(const void *address)
{
    return load_relaxed(LEAF_ENTRY(kinds, address, SEGMENT_SIZE));
}

static inline void set_kind(const void *address, unsigned kind)
{
    store_relaxed(LEAF_ENTRY(kinds, address, SEGMENT_SIZE), (uint8_t)kind);
}

static inline bool has_table(const void *address)
{
    return load_relaxed(LEAF_ENTRY(tables, address, TABLE_SIZE)) != NULL;
}

/* The descriptor of the very segment that holds `address`, which the map must cover. */
ALWAYS_INLINE struct span *span_at(const void *address)
{
    struct span *table = load_relaxed(LEAF_ENTRY(tables, address, TABLE_SIZE));

    return table + offset_in(address, TABLE_SIZE) / SEGMENT_SIZE;
}

/* kind_at and span_at for a block that the caller owns. No thread can be changing its entries, so
 * plain loads do, which the compiler folds into fewer instructions. */
ALWAYS_INLINE size_t own_kind_at(const void *block)
{
    uintptr_t origin;

    if (UNLIKELY(!is_mappable(block)) ||
        UNLIKELY(!(origin = ((uintptr_t *)oct_map_root)[(uintptr_t)block >> LEAF_SHIFT])))
        return KIND_NONE;
    return ((const uint8_t *)origin)[(uintptr_t)block / SEGMENT_SIZE];
}

/* The block has a kind. */
ALWAYS_INLINE struct span *own_span_at(const void *block)
{
    size_t index = ((uintptr_t)block >> LEAF_SHIFT) % LEAF_COUNT;
    const struct leaf *leaf =
        (struct leaf *)(((uintptr_t *)oct_map_root)[index] + kinds_before_leaf(index));

    return ((struct span *const *)leaf->tables)[offset_in(block, LEAF_SIZE) / TABLE_SIZE] +
           offset_in(block, TABLE_SIZE) / SEGMENT_SIZE;
}

/* Gives a span its use. The caller holds its owner lock. */
static inline void span_publish(struct span *span, unsigned kind, struct lock *owner)
{
    store_relaxed(span->lock, owner);
    set_kind(span->start, kind);
}

/* Marks a segment as part of the span or run at `start`, and takes that back. */
static inline void mark_segment(char *segment, char *start, unsigned kind, struct lock *owner)
{
    struct span *descriptor = span_at(segment);

    descriptor->start = start;
    store_relaxed(descriptor->lock, owner);
    set_kind(segment, kind);
}

static inline void unmark_segment(const char *segment)
{
    set_kind(segment, KIND_NONE);
    store_relaxed(span_at(segment)->lock, NULL);
}

/* Sets the size of a span in use, so that its start can be found from inside it. */
static inline void span_set_size(struct span *span, size_t size)
{
    char *stretch = align_down(span->start, STRETCH_SIZE) + STRETCH_SIZE;

    span->size = size;
    for (; distance(span->start, stretch) < size; stretch += STRETCH_SIZE)
        store_relaxed(LEAF_ENTRY(entrants, stretch, STRETCH_SIZE), span->start);
}

/* Makes the tables for a new range of the heap. In a `sparse` one only the descriptors at its ends
 * are committed; the second call does that for those on either side of `boundary`. */
bool oct_map_cover(const char *start, size_t size, bool sparse);
bool oct_map_commit(const char *boundary);

/* Unmaps the room that was set aside for more tables, if it comes to `wanted` bytes. */
bool oct_map_release_stock(size_t wanted);

/* Gives back the pages of descriptors and lengths for a range in which no span starts or ends. */
void oct_map_purge(const char *start, size_t size);

/* The last marked segment of the only span in use that may hold `address`, or NULL. */
char *oct_map_span_start(const void *address);

/* The span in use that holds `address`, with its owner lock taken, or NULL. Takes any address. */
struct span *oct_map_lock_span(const void *address);

/* Whether `address` lies in a free run. The caller has frozen the heap. */
bool oct_map_is_free(const void *address);

/* The first span, in use or free, that starts at or above `address`, or NULL. The caller keeps the
 * spans there from changing. */
struct span *oct_map_next_span(const char *address);

/* Visits the memory in which the map keeps addresses. The caller has frozen the heap. */
typedef void memory_visitor(const void *start, size_t size, void *context);
void oct_map_each_table(memory_visitor *visit, void *context);

void oct_map_each_lock(lock_action *action, void *context);

#endif
