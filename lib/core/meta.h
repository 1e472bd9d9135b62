/* Metadata: memory for Octavo's own records. It comes from pools that hold no block of the
 * program's, so an overrun does not reach it. These calls lock for themselves. */
#ifndef OCT_META_H
#define OCT_META_H

#include "page/run.h"

/* Returns NULL if there is no memory. A record is aligned as a block of its size would be. */
void *oct_meta_alloc(size_t size);
void *oct_meta_calloc(size_t size);

/* A record of up to a segment that lies among zones' records only. Its place soon serves no other
 * purpose, so a destroyed zone still looks destroyed. */
void *oct_meta_alloc_zone(size_t size);

/* The usable bytes of a record of up to a segment. */
static inline size_t meta_size(const void *record)
{
    return class_size(own_span_at(record)->shift);
}

/* Takes NULL too. The record's bytes are left as they are. */
void oct_meta_free(void *record);

/* The pool of records that goes with an arena. */
struct pool *oct_meta_pool(unsigned arena);

#endif
