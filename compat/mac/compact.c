/* The engine compacts; this tells it which handles may move, and keeps count of the cost.
 *
 * Gathering n bytes where the free ones are evenly spread moves about n * capacity / free. In a
 * large, full cache that is most of the heap for every request, so compaction has a budget while
 * there are handles to purge. The row flat-handle-cache measures it. */
#include "compact.h"

/* A heap of up to this size is always compacted before it is purged, as on the Mac. */
#define SMALL_HEAP ((size_t)8 << 20)

/* Work is counted in bytes moved. A request may spend this many for each byte of its own... */
#define WORK_PER_BYTE 16
/* ...and borrow beyond that up to this total, which later requests repay at a sixteenth of their
 * size. */
#define MOST_DEBT ((uint64_t)32 << 20)
/* What looking at one handle counts for. */
#define WORK_PER_HANDLE 64

struct compaction {
    struct heap *heap;
    uint64_t work;
};

static enum oct_fate fate_in_compaction(void *context, unsigned number)
{
    struct compaction *compaction = context;
    compaction->work += WORK_PER_HANDLE;
    return may_move(master_at(compaction->heap, number)) ? OCT_MOVES : OCT_STAYS;
}

static enum oct_fate fate_in_purge(void *context, unsigned number)
{
    const struct master *master = master_at(((struct compaction *)context)->heap, number);
    return may_purge(master) ? OCT_GOES : may_move(master) ? OCT_MOVES : OCT_STAYS;
}

static void note_move(void *context, unsigned number, void *block)
{
    struct compaction *compaction = context;
    struct master *master = master_at(compaction->heap, number);
    compaction->work += (uint64_t)master->size + WORK_PER_HANDLE;
    set_block(master, block, master->size);
}

/* Returns false where the engine makes none, and each question is a walk over the heap. */
static bool get_forecast(struct heap *heap, struct oct_forecast *forecast)
{
    struct oct_mover mover = {fate_in_purge, note_move, &(struct compaction){heap, 0}};
    octm_free_retired(heap);
    return heap->has_forecast = oct_zone_forecast(heap->engine, &mover, forecast);
}

/* With a forecast, looking counts for no work: how much the engine looks then depends on what the
 * program has asked, and asking must change nothing. */
static bool slide(struct compaction *compaction, size_t size, const void *growing)
{
    struct heap *heap = compaction->heap;
    if (!heap->has_forecast && size > 0)
        get_forecast(heap, &(struct oct_forecast){0});

    struct oct_mover mover = {heap->has_forecast ? fate_in_purge : fate_in_compaction, note_move,
                              compaction};
    octm_free_retired(heap);
    bool has_room = oct_zone_compact(heap->engine, &mover, size, growing);
    note_change(heap);
    return has_room;
}

bool octm_slide(struct heap *heap, size_t size, const void *growing)
{
    return slide(&(struct compaction){heap, 0}, size, growing);
}

static uint64_t excess(uint64_t value, uint64_t limit)
{
    return value > limit ? value - limit : 0;
}

bool octm_slide_if_cheap(struct heap *heap, size_t size, const void *growing)
{
    if (heap->capacity <= SMALL_HEAP)
        return octm_slide(heap, size, growing);

    uint64_t bytes = (uint64_t)size + WORK_PER_HANDLE, allowance = WORK_PER_BYTE * bytes;
    uint64_t room = oct_zone_room(heap->engine) + heap->retired_bytes;
    uint64_t estimate = room > bytes ? bytes * (heap->capacity / room) : heap->capacity;
    heap->compaction_debt = excess(heap->compaction_debt, bytes / 16);
    if (heap->compaction_debt + excess(estimate, allowance) > MOST_DEBT)
        return false;

    struct compaction compaction = {heap, 0};
    bool has_room = slide(&compaction, size, growing);
    heap->compaction_debt += excess(compaction.work, allowance);
    return has_room;
}

void octm_compact(struct heap *heap, size_t size)
{
    if (size >= maxSize || !octm_slide(heap, size + room_for_master(heap), NULL))
        octm_slide(heap, OCT_NO_SIZE, NULL);
}

static size_t largest_block(struct heap *heap, enum prospect prospect)
{
    struct oct_forecast forecast;
    if (prospect != AS_IT_IS && get_forecast(heap, &forecast))
        return prospect == IF_PURGED ? forecast.purged : forecast.compacted;

    struct oct_mover mover = {prospect == IF_PURGED ? fate_in_purge : fate_in_compaction, note_move,
                              &(struct compaction){heap, 0}};
    octm_free_retired(heap);
    return oct_zone_largest(heap->engine, prospect == AS_IT_IS ? NULL : &mover);
}

size_t octm_largest(struct heap *heap, enum prospect prospect)
{
    size_t largest = largest_block(heap, prospect);
    if (largest == OCT_NO_SIZE || largest < room_for_master(heap))
        return OCT_NO_SIZE;
    return largest - room_for_master(heap);
}

size_t octm_purgeable_bytes(struct heap *heap)
{
    struct oct_forecast forecast;
    if (get_forecast(heap, &forecast))
        return forecast.going;

    size_t bytes = 0;
    struct oct_block block;
    for (uint32_t number = heap->first_to_purge; number; number = next_to_purge(heap, number)) {
        const struct master *master = master_at(heap, number);
        if (may_purge(master) && oct_zone_block_at(heap->engine, master->data, &block))
            bytes += block.footprint;
    }
    return bytes;
}
