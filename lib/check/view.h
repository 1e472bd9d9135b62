/* Finding a checked block's shadow record, and reading and writing it as a view. */
#ifndef OCT_CHECK_VIEW_H
#define OCT_CHECK_VIEW_H

#include "heap/block.h"
#include "os/os.h"
#include "shadow.h"

#define FRONT_RED_ZONE GRANULE

/* Joins the family of a paged block in the engine's note, so that compaction leaves it alone. */
#define PINNED_FAMILY 4

/* A copy of what is known of a block. */
struct view {
    struct block block;           /* the engine's, which holds it */
    struct shadow *shadow;        /* NULL if the address is in no checked block */
    struct padded_shadow *padded; /* NULL for a slot */
    char *start;
    size_t size;
    uint32_t serial, history;
    enum state state;
    unsigned flags;
};

static inline bool is_buffer(const oct_zone *zone)
{
    return zone && zone->flags & ZONE_BUFFER;
}

/* The engine takes NULL for plain blocks of the default zone. */
static inline oct_zone *unless_default(oct_zone *zone)
{
    return is_default_zone(zone) ? NULL : zone;
}

/* A zone in a buffer may vanish unannounced, so its shadow records lie before its blocks. */
static inline size_t least_front(const oct_zone *zone)
{
    return is_buffer(zone) ? 2 * FRONT_RED_ZONE : FRONT_RED_ZONE;
}

/* In a contiguous zone the engine's note follows a block's guard page. */
static inline void view_end_at_page(struct view *view)
{
    view->block.capacity = round_down(view->block.capacity, oct_os_page_size());
}

/* The zone by which the block must be looked up, since the map does not know it; or NULL. */
static inline oct_zone *view_buffer(const struct view *view)
{
    return view->block.span ? NULL : view->block.zone;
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

/* Gives a span the shadow records that its kind needs, if it has none. The caller holds its lock.
 */
bool oct_view_provide(struct span *span);

/* Fills in the rest from view->block, which the engine counts as live. */
void oct_view_read(struct view *view);
void oct_view_write(const struct view *view);

/* The block around `address`, red zones included. A padded block's span is left locked: pass the
 * result to lock_switch. `zone` is as for oct_block_lock. */
struct lock *oct_view_lock(oct_zone *zone, const void *address, struct view *view,
                           enum finding *finding);

/* The same with no lock, so that a signal handler may ask. It is sure only of blocks that are in
 * use, and knows none in a buffer. Returns whether there is a block. */
bool oct_view_lock_free(const void *address, struct view *view);

struct oct_block oct_view_describe(const struct view *view);

/* These visit live and freed blocks. The caller holds the zone's lock, or has frozen the heap. The
 * heap's blocks come in address order; a zone's own come without those of its children. */
typedef void view_visitor(struct view *view, void *context);
void oct_view_each_in_span(struct span *span, view_visitor *visit, void *context);
void oct_view_each_in_zone(oct_zone *zone, view_visitor *visit, void *context);
void oct_view_each_in_heap(view_visitor *visit, void *context);

#endif
