/* How the zones and the layers above them describe a request and a block. */
#ifndef OCT_REQUEST_H
#define OCT_REQUEST_H

#include "page/span.h"

/* What to allocate. */
struct request {
    size_t size;      /* at most LARGEST_REQUEST */
    size_t alignment; /* 0, or a power of two */
    bool zeroed;
    bool growing;       /* a block is moving here to grow, and will probably grow again */
    bool is_unprofiled; /* the caller tells the heap profiler */
    enum oct_family family;
    uint32_t tag;
};

/* Where a block is. */
struct block {
    char *start;
    size_t capacity;   /* usable bytes */
    size_t footprint;  /* with its note */
    oct_zone *zone;    /* NULL for a plain block of the default zone */
    struct span *span; /* NULL in a buffer */
    struct note *note; /* NULL unless the zone is exact */
};

typedef void block_visitor(const struct block *block, void *context);

enum finding {
    FOUND_LIVE,
    FOUND_INSIDE, /* a live block holds the address, but does not start there */
    FOUND_FREE,
    FOUND_NOTHING
};

#define LARGEST_GROUP (LARGEST_REQUEST / 2)

/* Member i has sizes[i] bytes, or `size` if `sizes` is NULL. There is at least one. */
struct group {
    size_t count;
    const size_t *sizes;
    size_t size;
    void **blocks;
};

/* The size that was asked for, if the zone knows it. A note lies behind its block, where an
 * overrun can reach, so the result is kept within the block. */
static inline size_t block_size(const struct block *block)
{
    return excess(block->capacity, block->note ? block->note->slack : 0);
}

static inline struct note note_for(const struct request *request, size_t capacity)
{
    return (struct note){.family = (uint8_t)request->family,
                         .slack = (uint16_t)(capacity - request->size),
                         .tag = request->tag};
}

/* A request for the block again, at another size. */
static inline struct request request_like(const struct block *block, size_t size)
{
    struct note note = block->note ? *block->note : (struct note){0};

    return (struct request){.size = size, .family = note.family, .tag = note.tag};
}

#endif
