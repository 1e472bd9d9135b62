/* The calls on pointer blocks, which never move. Their short paths need no lock of ours. */
#include "room.h"

static bool attempt_new_pointer(struct request *request)
{
    request->pointer =
        heap_alloc(request->heap, request->size, OCT_FAMILY_POINTER, 0, request->clear);
    note_change(request->heap);
    return request->pointer;
}

static NOINLINE Ptr new_pointer(enum heap_name name, Size size, bool clear, const void *caller)
{
    enter(caller);
    struct request request = {.heap = octm_heap(name),
                              .size = (size_t)size,
                              .attempt = attempt_new_pointer,
                              .clear = clear};
    OSErr result = satisfy(&request);
    stir(NULL, NULL);
    leave(result);
    return request.pointer;
}

static inline Ptr new_current_pointer(Size size, bool clear, const void *caller)
{
    if (LIKELY(may_allocate_plainly(size))) {
        Ptr pointer = clear ? heap_alloc(APPLICATION, (size_t)size, OCT_FAMILY_POINTER, 0, true)
                            : oct_pointer_alloc(APPLICATION->engine, (size_t)size);
        if (LIKELY(pointer)) {
            MemErr = noErr;
            note_change(APPLICATION);
            return pointer;
        }
    }
    return new_pointer(CURRENT_HEAP, size, clear, caller);
}

Ptr NewPtr(Size size)
{
    return new_current_pointer(size, false, CALLER);
}

Ptr NewPtrClear(Size size)
{
    return new_current_pointer(size, true, CALLER);
}

Ptr NewPtrSys(Size size)
{
    return new_pointer(SYSTEM_HEAP, size, false, CALLER);
}

Ptr NewPtrSysClear(Size size)
{
    return new_pointer(SYSTEM_HEAP, size, true, CALLER);
}

/* Returns the block's heap, or NULL if `pointer` is not a live pointer block. */
static struct heap *find_pointer(Ptr pointer, size_t *size)
{
    struct heap *heap = octm_heap_of(pointer);
    *size = heap ? oct_exact_size(heap->engine, pointer, OCT_FAMILY_POINTER, NULL) : OCT_NO_SIZE;
    if (!heap)
        octm_report_if_truncated(pointer);
    return *size == OCT_NO_SIZE ? NULL : heap;
}

static OSErr dispose_of(Ptr pointer)
{
    if (!pointer)
        return noErr;
    struct heap *heap = octm_heap_of(pointer);
    if (!heap) {
        octm_report_stray(pointer, "DisposePtr was given an address that is in no Mac zone");
        return memWZErr;
    }
    size_t size =
        octm_buffer_count ? oct_exact_size(heap->engine, pointer, OCT_FAMILY_POINTER, NULL) : 0;
    if (!oct_exact_free(heap->engine, pointer, OCT_FAMILY_POINTER))
        return memWZErr;
    end_zones_in(pointer, size, 0);
    note_change(heap);
    return noErr;
}

static NOINLINE void dispose_pointer(Ptr pointer, const void *caller)
{
    enter(caller);
    leave(dispose_of(pointer));
}

void DisposePtr(Ptr pointer)
{
    if (LIKELY(is_plain() && oct_pointer_free(APPLICATION->engine, pointer))) {
        MemErr = noErr;
        note_change(APPLICATION);
    } else {
        dispose_pointer(pointer, CALLER);
    }
}
ALIAS(DisposPtr, DisposePtr);

Size GetPtrSize(Ptr pointer)
{
    size_t size;
    enter(CALLER);
    struct heap *heap = find_pointer(pointer, &size);
    leave(heap ? noErr : memWZErr);
    return heap ? (Size)size : 0;
}

static bool attempt_resize(struct request *request)
{
    bool resized = oct_exact_resize(request->heap->engine, request->pointer, OCT_FAMILY_POINTER,
                                    request->size, false);
    note_change(request->heap);
    return resized;
}

void SetPtrSize(Ptr pointer, Size size)
{
    size_t old_size;
    OSErr result = memWZErr;
    enter(CALLER);
    struct heap *heap = find_pointer(pointer, &old_size);
    if (heap)
        result = satisfy(&(struct request){
            .heap = heap, .size = (size_t)size, .attempt = attempt_resize, .pointer = pointer});
    if (result == noErr)
        end_zones_in(pointer, old_size, (size_t)size);
    stir(NULL, NULL);
    leave(result);
}

THz PtrZone(Ptr pointer)
{
    size_t size;
    enter(CALLER);
    THz zone = octm_expose(find_pointer(pointer, &size));
    leave(zone ? noErr : memWZErr);
    return zone;
}
