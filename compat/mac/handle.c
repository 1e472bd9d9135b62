/* The calls that make, resize and dispose of handles. */
#include "handle.h"

#include <string.h>

/* The largest size whose rounding stays within maxSize. */
#define MOST_ROUNDED ((size_t)maxSize - LONGEST_GROWTH_STEP)

static bool attempt_table(struct request *request)
{
    return octm_add_masters(request->heap, request->size / MASTER_SIZE);
}

static OSErr add_masters(struct heap *heap, size_t count)
{
    if (count > maxSize / MASTER_SIZE)
        return memFullErr;
    return satisfy(
        &(struct request){.heap = heap, .size = count * MASTER_SIZE, .attempt = attempt_table});
}

static Ptr allocate(const struct request *request, uint32_t number)
{
    return heap_alloc(request->heap, request->size, OCT_FAMILY_HANDLE, number, request->clear);
}

/* Makes the handle with the first free master pointer. */
static bool make_handle(struct request *request)
{
    struct heap *heap = request->heap;
    uint32_t number = oldest_free(heap);
    Ptr data = request->empty ? NULL : allocate(request, number);
    if (!data && !request->empty)
        return false;
    request->target = (struct handle){heap, take_master(heap, number, data, request->size)};
    note_change(heap);
    return true;
}

/* A table never moves, so it could spoil the room that the block was promised. It stays only if the
 * block fits too. */
static bool make_handle_and_table(struct request *request, size_t count)
{
    if (!octm_add_masters(request->heap, count))
        return false;
    if (make_handle(request))
        return true;
    octm_take_back_masters(request->heap);
    /* Any compaction empties the engine's cache, where the table's place would keep the next table
     * from the end of the hole. */
    octm_slide(request->heap, 0, NULL);
    return false;
}

static bool attempt_new_handle(struct request *request)
{
    struct heap *heap = request->heap;
    if (has_free_master(heap))
        return make_handle(request);
    /* A table takes at most a sixteenth of what the block leaves, so that a reserve goes far. */
    size_t room = (size_t)octm_free_bytes(heap), count = more_masters(heap);
    if (room < request->size)
        return false;
    if (count > (room - request->size) / 16 / MASTER_SIZE)
        count = (room - request->size) / 16 / MASTER_SIZE;
    return (count > 1 && make_handle_and_table(request, count)) ||
           make_handle_and_table(request, 1);
}

OSErr octm_new_handle(struct heap *heap, Size size, bool clear, struct handle source,
                      struct handle *result)
{
    struct request request = {.heap = heap,
                              .size = (size_t)size,
                              .attempt = attempt_new_handle,
                              .clear = clear,
                              .needs_master = true,
                              .source = source};
    OSErr error = satisfy(&request);
    *result = request.target;
    return error;
}

static NOINLINE Handle new_handle(enum heap_name name, Size size, bool clear, const void *caller)
{
    struct handle handle;
    enter(caller);
    OSErr result = octm_new_handle(octm_heap(name), size, clear, NO_HANDLE, &handle);
    stir(handle.master, NULL);
    leave(result);
    return (Handle)handle.master;
}

Handle NewHandle(Size size)
{
    struct heap *heap = APPLICATION;
    if (LIKELY(enter_plainly())) {
        bool is_ready = LIKELY(may_allocate_plainly(size) && has_free_master(heap));
        uint32_t number = is_ready ? oldest_free(heap) : 0;
        Ptr data = is_ready ? oct_handle_alloc(heap->engine, (size_t)size, number) : NULL;
        if (LIKELY(data)) {
            struct master *master = take_master(heap, number, data, (size_t)size);
            MemErr = noErr;
            note_change(heap);
            leave_plainly();
            return &master->data;
        }
        leave_plainly();
    }
    return new_handle(CURRENT_HEAP, size, false, CALLER);
}

Handle NewHandleClear(Size size)
{
    return new_handle(CURRENT_HEAP, size, true, CALLER);
}

Handle NewHandleSys(Size size)
{
    return new_handle(SYSTEM_HEAP, size, false, CALLER);
}

Handle NewHandleSysClear(Size size)
{
    return new_handle(SYSTEM_HEAP, size, true, CALLER);
}

Handle TempNewHandle(Size size, OSErr *result)
{
    Handle handle = new_handle(TEMPORARY_HEAP, size, false, CALLER);
    pass_result(result);
    return handle;
}
ALIAS(MFTempNewHandle, TempNewHandle);

static Handle new_empty_handle(enum heap_name name, const void *caller)
{
    enter(caller);
    struct request request = {.heap = octm_heap(name),
                              .attempt = attempt_new_handle,
                              .needs_master = true,
                              .empty = true};
    OSErr result = satisfy(&request);
    stir(NULL, NULL);
    leave(result);
    return (Handle)request.target.master;
}

Handle NewEmptyHandle(void)
{
    return new_empty_handle(CURRENT_HEAP, CALLER);
}

Handle NewEmptyHandleSys(void)
{
    return new_empty_handle(SYSTEM_HEAP, CALLER);
}

void MoreMasters(void)
{
    enter(CALLER);
    struct heap *heap = octm_heap(CURRENT_HEAP);
    OSErr result = add_masters(heap, heap ? more_masters(heap) : 1);
    stir(NULL, NULL);
    leave(result);
}

void MoreMasterPointers(UInt32 count)
{
    OSErr result = noErr;
    enter(CALLER);
    if (count > 0)
        result = add_masters(octm_heap(CURRENT_HEAP), count);
    stir(NULL, NULL);
    leave(result);
}

/* Takes a handle from its owner. Returns false if the owner's hook has ended it. */
static bool disown(struct handle handle)
{
    struct master *master = handle.master;
    struct ownership ownership = octm_ownership(handle);
    unsigned generation = handle.heap->generation;
    octm_set_ownership(handle, (struct ownership){NULL, NULL});
    if (ownership.owner && ownership.owner->disposing) {
        store_state(handle, master->state | SHIELDED);
        const void *caller = step_out();
        ownership.owner->disposing(&master->data, ownership.word);
        step_in(caller);
    }
    return handle.heap->generation == generation && (master->state & LIVE);
}

static OSErr dispose_of(Handle address)
{
    if (!address)
        return noErr;
    struct handle handle = octm_look_up(address);
    if (!handle.master) {
        octm_report_stray(address, "DisposeHandle was given something that is not a handle");
        return memWZErr;
    }
    if (!(handle.master->state & LIVE) ||
        (handle.master->doomed && octm_is_purging_elsewhere(handle.master))) {
        report(OCT_ERROR_DOUBLE_FREE, address, "DisposeHandle was given a disposed handle");
        return memWZErr;
    }
    while (handle.master->owned)
        if (!disown(handle))
            return memWZErr;
    if (octm_is_purging_elsewhere(handle.master))
        handle.master->doomed = true;
    else
        octm_end_handle(handle);
    return noErr;
}

static NOINLINE void dispose_handle(Handle address, const void *caller)
{
    enter(caller);
    leave(dispose_of(address));
}

void DisposeHandle(Handle handle)
{
    struct heap *heap = APPLICATION;
    struct master *master = plain_block(handle);
    if (UNLIKELY(!master || (master->state & (PURGEABLE | PURGING)) || master->owned)) {
        give_up(master);
        dispose_handle(handle, CALLER);
        return;
    }
    Ptr data = master->data;
    put_master(heap, master);
    MemErr = noErr;
    oct_handle_free(heap->engine, data);
    note_change(heap);
    leave_plainly();
}
ALIAS(DisposHandle, DisposeHandle);

void TempDisposeHandle(Handle handle, OSErr *result)
{
    dispose_handle(handle, CALLER);
    pass_result(result);
}
ALIAS(MFTempDisposHandle, TempDisposeHandle);

static Ptr resize_block(struct handle handle, size_t size)
{
    return oct_exact_resize(handle.heap->engine, handle.master->data, OCT_FAMILY_HANDLE, size,
                            may_move(handle.master));
}

/* A small block that outgrows its rounded size has to move, so there is no point in asking. */
static Ptr replace_block(struct master *master, size_t size)
{
    Ptr data =
        heap_alloc(APPLICATION, size, OCT_FAMILY_HANDLE, number_of(APPLICATION, master), false);
    if (data) {
        memcpy(data, master->data, master->size);
        oct_exact_free(APPLICATION->engine, master->data, OCT_FAMILY_HANDLE);
    }
    return data;
}

static bool may_round(struct heap *heap)
{
    if (LIKELY(heap->exact_steps == 0))
        return !heap->is_profiled;
    if (heap->exact_steps > 1 || (size_t)octm_free_bytes(heap) > heap->capacity / 4)
        heap->exact_steps--;
    return false;
}

bool octm_grow_plainly(struct master *master, size_t more)
{
    if (more == 0 || more > MOST_ROUNDED || master->size + more > MOST_ROUNDED ||
        !may_round(APPLICATION))
        return false;
    uint32_t size = master->size + (uint32_t)more;
    size_t rounded = rounded_size(size);
    Ptr data =
        rounded <= OCT_SEGMENT_SIZE && rounded > rounded_size(master->size) && may_move(master)
            ? replace_block(master, rounded)
            : resize_block((struct handle){APPLICATION, master}, rounded);
    if (!data)
        return false;
    master->data = data;
    master->size = size;
    master->state |= ROUNDED;
    APPLICATION->may_have_rounded = true;
    note_change(APPLICATION);
    return true;
}

static bool attempt_resize(struct request *request)
{
    struct handle target = request->target;
    struct master *master = target.master;
    if (octm_is_purging_elsewhere(master) &&
        request->size <=
            oct_exact_size(target.heap->engine, master->data, OCT_FAMILY_HANDLE, NULL)) {
        set_block(master, master->data, request->size);
        master->state &= (uint8_t)~ROUNDED;
        return true;
    }
    Ptr data = master->data ? resize_block(target, request->size)
                            : allocate(request, number_of(target.heap, master));
    if (!data)
        return false;
    set_block(master, data, request->size);
    master->state &= (uint8_t)~ROUNDED;
    note_change(target.heap);
    return true;
}

OSErr octm_resize(struct handle target, size_t size, struct handle source)
{
    /* Scrambling moves the block while it is at its smallest. If the engine were the first to move
     * it, the old place would not be poisoned. */
    bool grows = size > target.master->size || !target.master->data;
    if (*octm_scrambling && grows)
        octm_scramble_handle(target);
    OSErr result = satisfy(&(struct request){.heap = target.heap,
                                             .size = size,
                                             .attempt = attempt_resize,
                                             .target = target,
                                             .source = source});
    if (*octm_scrambling && !grows && result == noErr)
        octm_scramble_handle(target);
    return result;
}

static NOINLINE void set_handle_size(Handle address, Size size, const void *caller)
{
    struct handle handle = {APPLICATION, plain_block(address)};
    if (handle.master && octm_grow_plainly(handle.master, (size_t)size - handle.master->size)) {
        MemErr = noErr;
        leave_plainly();
        return;
    }
    give_up(handle.master);
    enter(caller);
    OSErr result = find_block(address, &handle);
    if (result == noErr) {
        result = octm_resize(handle, (size_t)size, NO_HANDLE);
        stir(handle.master, NULL);
    }
    leave(result);
}

void SetHandleSize(Handle handle, Size size)
{
    struct master *master = plain_block(handle);
    if (LIKELY(master && has_room_for(master, (size_t)size - master->size))) {
        master->size = (uint32_t)size;
        MemErr = noErr;
        leave_plainly();
    } else {
        give_up(master);
        set_handle_size(handle, size, CALLER);
    }
}

/* Resizing the old block, rather than replacing it, needs no room for both and can fail safely. */
static OSErr reallocate(struct handle handle, Size size)
{
    if (handle.master->state & LOCKED)
        return memPurErr;
    OSErr result = octm_resize(handle, (size_t)size, NO_HANDLE);
    if (result == noErr) {
        end_zones_in(handle.master->data, handle.master->size, 0);
        change_state(handle, PUBLIC_STATE, 0);
    }
    stir(handle.master, NULL);
    return result;
}

void ReallocateHandle(Handle handle, Size size)
{
    struct handle found;
    enter(CALLER);
    OSErr result = find_handle(handle, &found);
    if (result == noErr)
        result = reallocate(found, size);
    leave(result);
}
ALIAS(ReallocateHandleSys, ReallocateHandle);
ALIAS(ReallocHandle, ReallocateHandle);

void EmptyHandle(Handle handle)
{
    struct handle found;
    enter(CALLER);
    OSErr result = find_handle(handle, &found);
    if (result == noErr && found.master->data &&
        ((found.master->state & LOCKED) || !octm_purge(found)))
        result = memPurErr;
    leave(result);
}
