/* Finding a checked block's stamp or entry, and reading and writing it as a view. */
#ifndef OCT_CHECK_VIEW_H
#define OCT_CHECK_VIEW_H

#include "heap/block.h"
#include "history.h"

#define FRONT_GUARD GRANULE

/* Joins the family of a paged block in the engine's note, so that compaction leaves it alone. */
#define PINNED_FAMILY 4

/* A copy of what is known of a block. */
struct view {
    struct block block;  /* the engine's, which holds it */
    struct stamp *stamp; /* NULL if the address is in no checked block */
    struct entry *entry; /* NULL for a slot */
    char *start;
    size_t size;
    uint32_t serial, history;
    enum state state;
    unsigned flags;
};

_Static_assert(HISTORY_SHIFT + HISTORY_BITS == 32, "a stamp's bits are all used");

ALWAYS_INLINE uint32_t stamp_bits(uint32_t history, enum state state, size_t detail)
{
    return history << HISTORY_SHIFT | (uint32_t)state << STATE_SHIFT | (uint32_t)detail;
}

/* The size of a live slot; negative for any other. */
ALWAYS_INLINE ptrdiff_t live_size(uint32_t bits)
{
    return (ptrdiff_t)(bits % (1U << HISTORY_SHIFT)) - (STATE_LIVE << STATE_SHIFT);
}

/* A segment of slots has a word in the map: the address of its stamps, plus its class. */
ALWAYS_INLINE uintptr_t sheet_at(const void *address)
{
    return PEEK(LEAF_ENTRY(sheets, address, SEGMENT_SIZE));
}

ALWAYS_INLINE unsigned sheet_shift(uintptr_t sheet)
{
    return sheet % GRANULE;
}

ALWAYS_INLINE struct stamp *stamp_in(uintptr_t sheet, unsigned shift, const void *address)
{
    return (struct stamp *)(sheet - shift) + block_index(address, shift);
}

ALWAYS_INLINE struct stamp *sheet_stamp(uintptr_t sheet, const void *address)
{
    return stamp_in(sheet, sheet_shift(sheet), address);
}

static inline bool is_buffer(const oct_zone *zone)
{
    return zone && zone->flags & ZONE_BUFFER;
}

/* A zone in a buffer may vanish unannounced, so its entries lie before its blocks. */
static inline size_t least_front(const oct_zone *zone)
{
    return is_buffer(zone) ? 2 * FRONT_GUARD : FRONT_GUARD;
}

static inline char *view_end(const struct view *view)
{
    return view->start + view->size;
}

static inline size_t view_front(const struct view *view)
{
    return distance(view->block.start, view->start);
}

static inline enum oct_family view_family(const struct view *view)
{
    return view->block.note ? view->block.note->family % PINNED_FAMILY : OCT_FAMILY_MALLOC;
}

static inline bool view_holds(const struct view *view, const void *address)
{
    return view->state == STATE_LIVE && distance(view->start, address) < max_size(view->size, 1);
}

static inline size_t view_serial(const struct view *view)
{
    return (size_t)((uint64_t)oct_history_word(view->history, EVENT_EPOCH) << 32 | view->serial);
}

/* Gives a span the entries that its kind needs, if it has none. The caller holds its guard. */
bool oct_view_provide(struct span *span);

/* Fills in the rest from view->block, which the engine counts as live. */
void oct_view_read(struct view *view);
void oct_view_write(const struct view *view);

/* The block around `address`, guards included. A frame's span is left locked: pass the result to
 * lock_switch. `zone` is as for oct_block_lock. */
struct lock *oct_view_lock(oct_zone *zone, const void *address, struct view *view,
                           enum finding *finding);

/* The same with no lock, so that a signal handler may ask. It is sure only of blocks that are in
 * use, and knows none in a buffer. Returns whether there is a block. */
bool oct_view_glance(const void *address, struct view *view);

struct oct_block oct_view_describe(const struct view *view);

/* These visit live and freed blocks. The caller holds the zone's lock, or has frozen the heap. The
 * heap's blocks come in address order; a zone's own come without those of its children. */
typedef void view_visitor(struct view *view, void *context);
void oct_view_each_in_span(struct span *span, view_visitor *visit, void *context);
void oct_view_each_in_zone(oct_zone *zone, view_visitor *visit, void *context);
void oct_view_each_in_heap(view_visitor *visit, void *context);

#endif
