/* A full zone is compacted, then purged, and then its grow-zone function is asked for help. */
#include "room.h"

/* How many times in a row a grow-zone function may claim success and yet free nothing. */
#define MOST_FRUITLESS_CALLS 100

OCT_THREAD_LOCAL Handle octm_saved_handles;

/* The stack frame that called this thread's running grow-zone function, or 0. */
static OCT_THREAD_LOCAL uintptr_t grow_zone_frames;
#define grow_zone_frame OCT_OWN(grow_zone_frames)

/* A request's hold on one of its handles, which a callback must leave as it is. */
struct hold {
    struct handle handle;
    unsigned generation;
    uint32_t size;
    bool had_block, was_shielded;
};

static struct hold take_hold(struct handle handle)
{
    struct master *master = handle.master;
    if (!master)
        return (struct hold){0};
    struct hold hold = {handle, handle.heap->generation, master->size, master->data != NULL,
                        master->state & SHIELDED};
    store_state(handle, master->state | SHIELDED);
    return hold;
}

static bool is_live(const struct hold *hold)
{
    return hold->handle.heap->generation == hold->generation && (hold->handle.master->state & LIVE);
}

static OSErr check_hold(const struct hold *hold)
{
    const struct master *master = hold->handle.master;
    if (!master)
        return noErr;
    if (!is_live(hold))
        return memWZErr;
    if (hold->had_block && !master->data)
        return nilHandleErr;
    return master->size == hold->size ? noErr : memSCErr;
}

static void let_go(const struct hold *hold)
{
    if (hold->handle.master && !hold->was_shielded && is_live(hold))
        store_state(hold->handle, hold->handle.master->state & ~(unsigned)SHIELDED);
}

struct search {
    struct request *request;
    unsigned generation;
    struct hold target, source;
};

static OSErr check_search(const struct search *search)
{
    if (search->request->heap->generation != search->generation)
        return memWZErr;
    OSErr result = check_hold(&search->target);
    if (result == noErr)
        result = check_hold(&search->source);
    return result;
}

static Ptr growing_block(const struct request *request)
{
    return request->target.master ? request->target.master->data : request->pointer;
}

static bool attempt_after(bool (*slide)(struct heap *, size_t, const void *), struct search *search)
{
    struct request *request = search->request;
    if (check_search(search) != noErr)
        return false;
    octm_free_retired(request->heap);
    if (request->attempt(request))
        return true;
    size_t extra = request->needs_master ? room_for_master(request->heap) : 0;
    slide(request->heap, request->size + extra, growing_block(request));
    return request->attempt(request);
}

static bool attempt_cheaply(void *search)
{
    return attempt_after(octm_slide_if_cheap, search);
}

/* Compacts and purges. Once nothing is left to purge, it compacts whatever that costs. */
static bool attempt_by_all_means(struct search *search, size_t needed)
{
    struct heap *heap = search->request->heap;
    if (heap->purgeable > 0 &&
        (attempt_cheaply(search) || octm_purge_until(heap, needed, attempt_cheaply, search)))
        return true;
    return attempt_after(octm_slide, search);
}

/* A function that left by longjmp or an exception still seems to be running, but only to calls that
 * are deeper in the stack. */
static NOINLINE bool call_grow_zone(const struct request *request)
{
    GrowZoneUPP function = request->heap->zone->gzProc;
    uintptr_t frame = (uintptr_t)__builtin_frame_address(0);
    if (!function || frame < grow_zone_frame)
        return false;

    Size physical_size = as_figure((request->size + 8 + 15) & ~(size_t)15);
    struct master *saved = request->target.master ? request->target.master : request->source.master;
    octm_saved_handle = (Handle)saved;
    grow_zone_frame = frame;
    const void *caller = step_out();
    long freed = octm_call_grow_zone(function, physical_size);
    step_in(caller);
    grow_zone_frame = 0;
    octm_saved_handle = NULL;
    return freed != 0;
}

/* The free bytes that there must be, at the very least. A block may have room to spare. */
static size_t least_needed(const struct request *request)
{
    size_t held = 0;
    if (request->pointer)
        held = oct_exact_size(request->heap->engine, request->pointer, OCT_FAMILY_POINTER, NULL);
    else if (request->target.master)
        held = request->target.master->size;
    held += held / 4 + 16;
    return held < request->size ? request->size - held : 0;
}

static bool run_search(struct search *search)
{
    struct request *request = search->request;
    struct heap *heap = request->heap;
    size_t needed = least_needed(request);
    Size most_free = 0;
    for (int fruitless = 0; fruitless <= MOST_FRUITLESS_CALLS; fruitless++) {
        if (attempt_by_all_means(search, needed))
            return true;
        if (check_search(search) != noErr)
            return false;
        if (octm_free_bytes(heap) > most_free) {
            most_free = octm_free_bytes(heap);
            fruitless = 0;
        }
        if (!call_grow_zone(request) || check_search(search) != noErr)
            return false;
        heap->reserve = (size_t)octm_free_bytes(heap);
    }
    return false;
}

/* Moves aside the handles above a block that may not move. That may be many, so it first tries to
 * leave room for the next steps of growth too. */
static bool grow_in_place(struct request *request)
{
    size_t ample = request->size + request->size / 2 + OCT_SEGMENT_SIZE;
    return (octm_slide(request->heap, ample, growing_block(request)) ||
            octm_slide(request->heap, request->size, growing_block(request))) &&
           request->attempt(request);
}

/* Whether the `fail` option chose this request. */
static bool was_made_to_fail(const struct request *request)
{
    size_t failing = 0;
    return octm_checking && oct_get_option("fail", &failing) == 0 && failing &&
           (size_t)as_figure(octm_largest(request->heap, AS_IT_IS)) > request->size;
}

static void trim_rounded_blocks(struct heap *heap)
{
    heap->exact_steps += heap->exact_steps == 0;
    if (!heap->may_have_rounded)
        return;
    heap->may_have_rounded = false;
    FOR_EACH_MASTER (master, heap) {
        if (master->state & ROUNDED)
            octm_trim_block((struct handle){heap, master});
        heap->exact_steps++;
    }
}

OSErr octm_make_room(struct request *request)
{
    struct heap *heap = request->heap;
    if (heap->retired_count) {
        octm_free_retired(heap);
        if (request->attempt(request))
            return noErr;
    }

    /* Two failures are not for want of room, and must not cost the program its caches and reserves:
     * one that was asked for, and that of a fixed block which has another above it. */
    const struct master *master = request->target.master;
    if (was_made_to_fail(request))
        return memFullErr;
    if ((request->pointer || (master && !may_move(master))) &&
        (size_t)octm_free_bytes(heap) >= request->size)
        return grow_in_place(request) ? noErr : memFullErr;

    trim_rounded_blocks(heap);
    struct search search = {.request = request, .generation = request->heap->generation};
    search.target = take_hold(request->target);
    search.source = take_hold(request->source);
    OSErr result = noErr;
    if (!run_search(&search) && (result = check_search(&search)) == noErr)
        result = memFullErr;
    let_go(&search.source);
    let_go(&search.target);
    return result;
}
