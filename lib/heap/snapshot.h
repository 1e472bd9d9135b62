/* A snapshot of the live blocks, so that a visitor can run with no lock held. */
#ifndef OCT_SNAPSHOT_H
#define OCT_SNAPSHOT_H

#include "zone/interface.h"

/* Equal blocks side by side: those of one slab, or a single block. */
struct snapshot_row {
    struct oct_block first;
    uint64_t live[MOST_BLOCKS / WORD_BITS];
};

struct snapshot {
    struct snapshot_row *rows; /* NULL while they are being counted */
    size_t count;
    void *zone_rows; /* the zone layer's, behind those */
    size_t zone_bytes;
    size_t mapped;
    /* A block in a cache that is no slab's, is free there, or is cached twice; or NULL. */
    const void *first_stray;
};

enum snapshot_scope {
    SNAPSHOT_ZONE, /* one zone, without its children */
    SNAPSHOT_HEAP  /* all zones but those in buffers */
};

/* Locks for itself. Returns false if there is no memory for the rows. */
bool oct_snapshot_take(struct snapshot *snapshot, enum snapshot_scope scope, oct_zone *zone);
void oct_snapshot_end(struct snapshot *snapshot);

/* Stops when `visit` returns nonzero, and returns that. */
int oct_snapshot_visit(const struct snapshot *snapshot, oct_visitor *visit, void *context);

#endif
