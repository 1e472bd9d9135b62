/* Where shadow records are kept: in an array for each span, out of the program's reach. */
#include "view.h"

#include "base/check_hooks.h"
#include "core/meta.h"
#include "heap/block.h"
#include "limit.h"

#include <string.h>

/* No padded block is smaller than this, so extents and ranges have a shadow record for each such
 * piece. */
#define CELL_SHIFT 5

struct visit {
    view_visitor *visit;
    void *context;
};

static bool is_large(const struct span *span)
{
    return span->shift == 0 && kind_at(span->start) != KIND_EXTENT &&
           kind_at(span->start) != KIND_RANGE;
}

static unsigned cell_shift(const struct span *span)
{
    return span->shift ? span->shift : CELL_SHIFT;
}

bool oct_view_provide(struct span *span)
{
    if (!span->checks && !is_large(span))
        span->checks =
            oct_meta_calloc((span->size >> cell_shift(span)) * sizeof(struct padded_shadow));
    return span->checks || is_large(span);
}

static struct padded_shadow *padded_shadow_of(const struct block *block)
{
    struct span *span = block->span;

    if (!span)
        return (struct padded_shadow *)(void *)block->start;
    if (is_large(span))
        return &span->padded;
    if (!span->checks)
        return NULL;
    return (struct padded_shadow *)span->checks +
           (distance(span->start, block->start) >> cell_shift(span));
}

void oct_checked_block_moved(struct span *range, char *from, char *to)
{
    struct padded_shadow *source = padded_shadow_of(&(struct block){.start = from, .span = range});
    struct padded_shadow *target = padded_shadow_of(&(struct block){.start = to, .span = range});

    if (target != source) {
        memcpy(target, source, sizeof *source);
        store_relaxed(source->shadow.bits, 0);
    }
}

/* A shadow record in a buffer may be damaged, and a released one may be of an earlier block. */
static void read_padded(struct view *view, unsigned flags)
{
    const struct padded_shadow *padded = view->padded;
    uint64_t front =
        flags & PADDED_PAGED ? padded->front * GRANULE : (uint64_t)1 << padded->front % 48;
    bool fits = front + (view->state == STATE_LIVE ? padded->size : 0) <= view->block.capacity;

    if (!fits || front < least_front(view->block.zone) || (flags && !view->block.span)) {
        view->state = STATE_UNUSED;
        return;
    }
    view->flags = flags;
    if (flags & PADDED_PAGED)
        view_end_at_page(view);
    view->start += front;
    view->size = (size_t)padded->size;
}

void oct_view_read(struct view *view)
{
    char *base = view->block.start;
    uintptr_t array = view->block.zone ? 0 : shadow_array_at(base);

    view->start = base;
    view->size = view->flags = 0;
    view->state = STATE_UNUSED;
    view->padded = array ? NULL : padded_shadow_of(&view->block);
    view->shadow = array ? slot_shadow(array, base) : (struct shadow *)view->padded;
    if (!view->shadow)
        return;

    uint32_t bits = atomic_load_explicit(&view->shadow->bits, memory_order_acquire);
    view->serial = load_relaxed(view->shadow->serial);
    view->history = history_in(bits);
    view->state = state_in(bits);
    if (array)
        view->size = detail_in(bits);
    else
        read_padded(view, detail_in(bits));
}

void oct_view_write(const struct view *view)
{
    if (view->padded) {
        size_t front = view_front(view);

        view->padded->size = view->size & (((uint64_t)1 << 48) - 1);
        view->padded->front =
            (uint16_t)(view->flags & PADDED_PAGED ? front / GRANULE : floor_log2(front));
    }
    store_relaxed(view->shadow->serial, view->serial);
    atomic_store_explicit(
        &view->shadow->bits,
        shadow_bits(view->history, view->state, view->padded ? view->flags : view->size),
        memory_order_release);
}

static bool read_if_found(struct view *view, enum finding finding)
{
    if (finding <= FOUND_INSIDE)
        oct_view_read(view);
    else
        *view = (struct view){0};
    return view->state != STATE_UNUSED;
}

/* A plain segment keeps its shadow records while the blocks are free. */
static bool view_in_segment(const void *address, struct view *view)
{
    unsigned kind = kind_at(address);
    size_t capacity = class_size(kind);

    view->block = (struct block){.start = align_down(address, capacity),
                                 .capacity = capacity,
                                 .footprint = capacity,
                                 .span = span_at(address)};
    return read_if_found(view, FOUND_LIVE);
}

struct lock *oct_view_lock(oct_zone *zone, const void *address, struct view *view,
                           enum finding *finding)
{
    struct lock *lock = NULL;

    *finding = FOUND_FREE;
    if (!is_buffer(zone) && is_slot_kind(kind_at(address)) && is_mappable(address)) {
        view_in_segment(address, view);
        return NULL;
    }
    lock = oct_block_lock(zone, address, &view->block, finding);
    if (*finding == FOUND_FREE && !view->block.zone && is_binary_class(kind_at(address)))
        view_in_segment(address, view);
    else
        read_if_found(view, *finding);
    return lock;
}

__attribute__((no_sanitize("thread"))) bool oct_view_lock_free(const void *address,
                                                               struct view *view)
{
    if (is_binary_class(kind_at(address)) && is_mappable(address))
        return view_in_segment(address, view);

    char *start = oct_map_span_start(address);
    struct span *span = start ? span_at(start) : NULL;
    bool inside = span && distance(start, address) < span->size;
    return read_if_found(view,
                         inside ? oct_block_locate(span, address, &view->block) : FOUND_NOTHING);
}

struct oct_block oct_view_describe(const struct view *view)
{
    struct oct_block block = oct_block_describe(&view->block);

    block.start = view->start;
    block.size = view->size;
    block.family = view_family(view);
    if (!is_default_zone(view->block.zone) && !is_buffer(view->block.zone))
        block.footprint = limit_charge_for(view->block.zone, view->size);
    return block;
}

static void visit_block(const struct block *block, void *context)
{
    const struct visit *visitor = context;
    struct view view = {.block = *block};

    oct_view_read(&view);
    if (view.state >= STATE_FREED)
        visitor->visit(&view, visitor->context);
}

void oct_view_each_in_span(struct span *span, view_visitor *visit, void *context)
{
    unsigned kind = kind_at(span->start);
    size_t step = is_large(span) ? span->size : class_size(cell_shift(span));
    struct view view;

    if (kind < KIND_LARGE || kind == KIND_META)
        return;
    if (span->zone) {
        oct_zones_each_in_span(span, visit_block, &(struct visit){visit, context});
        return;
    }
    for (size_t offset = 0; offset < span->size; offset += step) {
        const char *address = span->start + offset;

        if (is_binary_class(kind))
            view_in_segment(address, &view);
        else
            read_if_found(&view, oct_block_locate(span, address, &view.block));
        if (view.state >= STATE_FREED)
            visit(&view, context);
    }
}

void oct_view_each_in_zone(oct_zone *zone, view_visitor *visit, void *context)
{
    oct_zones_each_block(zone, visit_block, &(struct visit){visit, context});
}

void oct_view_each_in_heap(view_visitor *visit, void *context)
{
    for (struct span *span = oct_map_next_span(NULL); span;
         span = oct_map_next_span(span_end(span)))
        oct_view_each_in_span(span, visit, context);
}
