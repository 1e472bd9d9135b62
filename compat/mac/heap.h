/* A heap is this layer's record of a Mac zone. All of these need the lock. */
#ifndef OCTM_HEAP_H
#define OCTM_HEAP_H

#include "entry.h"

enum heap_name {
    APPLICATION_HEAP,
    SYSTEM_HEAP,
    TEMPORARY_HEAP,
    STANDARD_HEAPS,
    CURRENT_HEAP
};

/* A master pointer's number is its distance from the heap's base in these units. It is also the
 * tag of its block. Numbers stand in for addresses so that they keep no leaked handle alive. */
#define MASTER_SIZE 16

#define LONGEST_GROWTH_STEP ((uint32_t)1 << 20)

struct table {
    uint32_t first, count;
    uint32_t preceding; /* the master pointers in earlier tables */
};

struct heap {
    THz zone;
    oct_zone *engine;
    /* `zone`, aligned down. In a heap in parts they take in whatever lies between and below those,
     * as far as the end that octm_heap_end last saw. */
    char *base;
    size_t span;
    size_t capacity; /* its free bytes when empty: in the checking build, far less than its span */
    atomic_bool exposed; /* the program has seen `zone`, so its figures must be kept up */
    bool in_malloc_block;
    bool has_parts;        /* its engine takes memory as it fills */
    bool may_have_rounded; /* some handle may be ROUNDED */
    bool has_forecast;     /* the engine remembers which handles may move or be purged */

    /* A record is used again but never freed. The generation changes when its zone ends. */
    unsigned generation;
    struct heap *host; /* the zone in a buffer that holds this one's buffer */

    /* Master pointers. The numbers of free ones wait in a ring, whose indices wrap by `free_mask`.
     * It has room for all, and so does `purge_links`. */
    uint32_t *free_masters;
    struct table *tables;
    uint32_t first_free, end_free, free_mask;
    uint32_t table_count, table_room;

    /* Every handle that is purgeable and unlocked is in the purge queue, or is being purged. Others
     * drop out when they reach its front. A link is 0 outside the queue; the last leads to itself.
     */
    uint32_t purgeable; /* how many are purgeable and unlocked */
    uint32_t first_to_purge, last_to_purge;
    uint32_t *purge_links; /* by index_of */

    /* A search for room takes back what ROUNDED blocks hold ahead of need. Growth is then exact for
     * as many steps as that pass cost, and until the heap is roomy again. */
    size_t exact_steps;

    /* ROUNDED blocks double up to this power of two, and then grow by it. */
    uint32_t growth_step;
    bool is_profiled; /* then no block is ROUNDED, for the profiler must hear of each true size */

    /* The work that compaction has borrowed; see compact.c. */
    uint64_t compaction_debt;

    /* By index_of, and valid where the master pointer is `owned`. */
    struct ownership *ownerships;
    size_t ownership_room;

    /* The poisoned places that scrambling has left, oldest first. They count as free. */
    struct retired_block *retired;
    size_t retired_count, retired_bytes;
    size_t reserve; /* the free bytes that the grow-zone function left, until there are more */

    struct heap *next_spare;
};

extern HIDDEN struct heap octm_heaps[STANDARD_HEAPS];
#define APPLICATION (&octm_heaps[APPLICATION_HEAP])

/* The zones that InitZone made, by address. */
extern HIDDEN size_t octm_buffer_count;
extern HIDDEN struct heap **octm_buffers;

/* Set while calls may go straight to the application heap: it exists, it can hold no other zone,
 * and nothing is being checked. May be read without the lock. */
extern HIDDEN atomic_bool octm_plain;

static inline bool is_plain(void)
{
    return atomic_load_explicit(&octm_plain, memory_order_acquire);
}

static inline bool may_allocate_plainly(Size size)
{
    return is_plain() && octm_thread.zone == APPLICATION->zone && !is_stirring() &&
           (size_t)size <= maxSize;
}

static inline bool heap_spans(const struct heap *heap, const void *address)
{
    return (uintptr_t)address - (uintptr_t)heap->base < heap->span;
}

/* Brings the span and bkLim up to date, and returns the end. */
char *octm_heap_end(struct heap *heap);

static inline void *heap_alloc(const struct heap *heap, size_t size, enum oct_family family,
                               unsigned tag, bool clear)
{
    return (clear ? oct_exact_calloc : oct_exact_alloc)(heap->engine, size, family, tag);
}

static inline bool is_standard(const struct heap *heap)
{
    return (uintptr_t)heap - (uintptr_t)octm_heaps < sizeof octm_heaps;
}

/* The innermost heap that has `address` among its blocks, or NULL. */
struct heap *octm_heap_of(const void *address);
struct heap *octm_heap_of_zone(THz zone);

/* The standard heaps and then those in buffers; NULL for one that is not made yet. */
static inline size_t heap_count(void)
{
    return STANDARD_HEAPS + octm_buffer_count;
}

static inline struct heap *heap_at(size_t index)
{
    if (index >= STANDARD_HEAPS)
        return octm_buffers[index - STANDARD_HEAPS];
    return octm_heaps[index].zone ? &octm_heaps[index] : NULL;
}

/* Returns the zone, for handing to the program. `heap` may be NULL. */
THz octm_expose(struct heap *heap);
Size octm_free_bytes(struct heap *heap);
void octm_publish_free_bytes(struct heap *heap);

/* Follows every allocation, resize and free. It takes the lock if it needs it. */
static inline void note_change(struct heap *heap)
{
    if (UNLIKELY(atomic_load_explicit(&heap->exposed, memory_order_relaxed)))
        octm_publish_free_bytes(heap);
}

/* A figure from the engine, as a program may see it. */
static inline Size as_figure(size_t bytes)
{
    if (bytes == OCT_NO_SIZE)
        return 0;
    return bytes < maxSize ? (Size)bytes : maxSize;
}

/* Fills in a record and its Zone. */
void octm_set_up_heap(struct heap *heap, THz zone, oct_zone *engine, short more_masters);
void octm_update_plain(void);

/* Zones in buffers */

OSErr octm_open_buffer(char *start, char *limit, short more_masters, struct heap **result);
struct heap *octm_buffer_of(const void *address);

/* Ends the zones in a block of `size` bytes that do not lie within its first `kept`. It does not
 * call the engine. */
void octm_end_buffers(const void *block, size_t size, size_t kept);

static inline void end_zones_in(const void *block, size_t size, size_t kept)
{
    if (UNLIKELY(octm_buffer_count))
        octm_end_buffers(block, size, kept);
}

/* A program need not say when it gives up a buffer. These end the zones whose memory is gone or
 * overwritten: all of them, or those round one address. Each zone may cost a system call. */
void octm_end_lost_buffers(void);
void octm_end_lost_buffers_at(const void *address);

#endif
