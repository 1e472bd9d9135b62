/* Arenas hold the default zone's blocks. Each thread takes memory from one, so threads seldom share
 * a lock; a block goes back to the arena that it came from. These calls lock for themselves. */
#ifndef OCT_ARENA_H
#define OCT_ARENA_H

#include "base/thread.h"
#include "slab.h"

/* Free blocks on their way between thread caches, which their bitmap still counts as used. They
 * may be any arena's. */
struct depot {
    void **blocks;
    atomic_size_t count;
    bool closed; /* the heap is shrinking: blocks kept here would pin their segments */
};

/* Where a class's next segments come from. A program tends to read blocks in the order that it made
 * them, and the processor can fetch ahead only while their segments adjoin. */
struct strip {
    struct span *span; /* held, or NULL */
    bool pristine;
};

/* Freed large blocks of one arena, chained through link.next. */
struct parcel {
    struct link *first, *last;
    size_t bytes;
};

static inline void parcel_push(struct parcel *parcel, struct span *span)
{
    span->link.next = parcel->first;
    parcel->last = parcel->first ? parcel->last : &span->link;
    parcel->first = &span->link;
    parcel->bytes += span->size;
}

static inline struct span *parcel_pop(struct parcel *parcel)
{
    struct span *span = span_of_link(parcel->first);

    parcel->first = span->link.next;
    parcel->bytes -= span->size;
    return span;
}

struct arena {
    struct pool pool; /* its lock covers the whole arena */
    struct bins bins;
    struct depot depots[SHIFT_LIMIT];
    struct strip strips[SHIFT_LIMIT];
    struct parcel returned; /* whole, for this arena's threads to cache */
    atomic_bool has_returned;
    atomic_uint threads; /* those with a cache that take memory from it */
    atomic_uint drains;  /* how often it has grown enough to put idle memory to use */
    atomic_size_t used;  /* pool_used, for those who do not hold the lock */
    size_t drain_at;     /* the size at which idle depots are next put to use */
};

extern INTERNAL struct arena oct_arenas[MAX_ARENAS];
/* Arenas from this one up have never been used. */
extern INTERNAL atomic_uint oct_arena_count;

static inline struct arena *this_arena(void)
{
    return &oct_arenas[oct_thread.arena];
}

static inline struct arena *arena_of(const struct span *span)
{
    return CONTAINER_OF(span->pool, struct arena, pool);
}

/* Fills blocks[0] up to blocks[count - 1], or fewer, and returns how many. It leaves no pointer in
 * the rest. */
size_t oct_arena_refill(unsigned shift, void **blocks, size_t count);

/* One block straight from a bitmap, or NULL. `zeros` says whether it is known to be zeros. */
void *oct_arena_take(unsigned shift, bool *zeros);

/* Takes blocks back, by way of a depot if there is room, and returns whether there was. */
bool oct_arena_flush(unsigned shift, void *const *blocks, size_t count);

/* The same, straight to the bitmaps. Reports a block that is already there. */
void oct_arena_give(unsigned shift, void *const *blocks, size_t count);

/* Empties an arena's depots into the bitmaps, and takes in what was returned to it. */
void oct_arena_drain(struct arena *arena);

/* Empties every arena's depot of a kind, if that is a class: its free blocks can then be seen. */
void oct_arena_drain_class(unsigned kind);

void oct_arena_drop_strips(struct arena *arena);

/* As oct_pool_take and oct_pool_give. */
struct span *oct_arena_take_span(struct arena *arena, struct want *want);
struct span *oct_span_take(struct want *want);
void oct_span_give(struct span *span);

/* A span of KIND_LARGE, or NULL. */
struct span *oct_arena_take_large(struct want *want, size_t capacity);
void oct_arena_give_large(struct span *span);
/* Takes large blocks that a thread cannot keep, and returns whether they may stay whole. The second
 * call hands some of them on. */
bool oct_arena_return(struct parcel parcel);
struct parcel oct_arena_collect(struct arena *arena);
/* Moves a large block's pages to a bigger span, with spare room if it is `growing` step by step.
 * NULL if they cannot be moved. */
struct span *oct_arena_remap_large(struct span *span, size_t capacity, bool growing);

#endif
