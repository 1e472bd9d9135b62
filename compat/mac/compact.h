/* Compaction, and what it would achieve. All of these need the lock. */
#ifndef OCTM_COMPACT_H
#define OCTM_COMPACT_H

#include "scramble.h"

/* Slides unlocked handles together until `size` bytes are free in one piece, or until the block
 * `growing` can have that size. Returns whether there is room now. */
bool octm_slide(struct heap *heap, size_t size, const void *growing);

/* The same, where purging could serve instead: it does nothing if it would cost too much. */
bool octm_slide_if_cheap(struct heap *heap, size_t size, const void *growing);

/* Makes room for a new block of `size` bytes, or failing that as much as it can. */
void octm_compact(struct heap *heap, size_t size);

enum prospect {
    AS_IT_IS,
    IF_COMPACTED,
    IF_PURGED
};

/* The largest block that could be had, as a pointer or as a new handle; or OCT_NO_SIZE. */
size_t octm_largest(struct heap *heap, enum prospect prospect);

/* What purging would free. */
size_t octm_purgeable_bytes(struct heap *heap);

#endif
