/* The calls that measure a zone's free space, or make more of it. */
#include "room.h"

static Size largest(struct heap *heap, enum prospect prospect)
{
    return heap ? as_figure(octm_largest(heap, prospect)) : 0;
}

static long free_memory(enum heap_name name, enum prospect prospect)
{
    lock();
    struct heap *heap = octm_heap(name);
    size_t purgeable = heap && prospect == IF_PURGED ? octm_purgeable_bytes(heap) : 0;
    Size bytes = heap ? as_figure((size_t)octm_free_bytes(heap) + purgeable) : 0;
    leave(noErr);
    return bytes;
}

long FreeMem(void)
{
    return free_memory(CURRENT_HEAP, AS_IT_IS);
}

long FreeMemSys(void)
{
    return free_memory(SYSTEM_HEAP, AS_IT_IS);
}

long TempFreeMem(void)
{
    return free_memory(TEMPORARY_HEAP, AS_IT_IS);
}
ALIAS(MFFreeMem, TempFreeMem);

static long max_block(enum heap_name name, enum prospect prospect)
{
    lock();
    Size bytes = largest(octm_heap(name), prospect);
    leave(noErr);
    return bytes;
}

long MaxBlock(void)
{
    return max_block(CURRENT_HEAP, IF_COMPACTED);
}

long MaxBlockSys(void)
{
    return max_block(SYSTEM_HEAP, IF_COMPACTED);
}

long PurgeSpaceContiguous(void)
{
    return max_block(CURRENT_HEAP, IF_PURGED);
}

long PurgeSpaceSysContiguous(void)
{
    return max_block(SYSTEM_HEAP, IF_PURGED);
}

Size TempMaxMem(Size *grow)
{
    if (grow)
        *grow = 0;
    return max_block(TEMPORARY_HEAP, IF_COMPACTED);
}
ALIAS(MFMaxMem, TempMaxMem);

long PurgeSpaceTotal(void)
{
    return free_memory(CURRENT_HEAP, IF_PURGED);
}

long PurgeSpaceSysTotal(void)
{
    return free_memory(SYSTEM_HEAP, IF_PURGED);
}

void PurgeSpace(long *total, long *contiguous)
{
    MemErr = noErr;
    if (total)
        *total = free_memory(CURRENT_HEAP, IF_PURGED);
    if (contiguous)
        *contiguous = max_block(CURRENT_HEAP, IF_PURGED);
}

static Size compact_memory(enum heap_name name, Size needed, const void *caller)
{
    enter(caller);
    /* Compaction could undo scrambling, so it is then left to the request that needs it. */
    scramble();
    struct heap *heap = octm_heap(name);
    if (heap && !*octm_scrambling)
        octm_compact(heap, (size_t)needed);
    Size bytes = largest(heap, *octm_scrambling ? IF_COMPACTED : AS_IT_IS);
    leave(noErr);
    return bytes;
}

Size CompactMem(Size needed)
{
    return compact_memory(CURRENT_HEAP, needed, CALLER);
}

Size CompactMemSys(Size needed)
{
    return compact_memory(SYSTEM_HEAP, needed, CALLER);
}

/* The zones are at their full size from the start, so none has room to grow. */
static Size max_memory(enum heap_name name, Size *grow, const void *caller)
{
    if (grow)
        *grow = 0;
    enter(caller);
    struct heap *heap = octm_heap(name);
    if (heap)
        octm_purge_all(heap);
    unlock();
    return compact_memory(name, maxSize, caller);
}

Size MaxMem(Size *grow)
{
    return max_memory(CURRENT_HEAP, grow, CALLER);
}

Size MaxMemSys(Size *grow)
{
    return max_memory(SYSTEM_HEAP, grow, CALLER);
}

/* A slide for no bytes empties the engine's cache, which the question would otherwise go through
 * each time. In the checking build it would end the quarantine too. */
static bool has_room(struct request *request)
{
    if (!octm_checking)
        octm_slide(request->heap, 0, NULL);

    size_t bytes = octm_largest(request->heap, AS_IT_IS);
    return bytes != OCT_NO_SIZE && bytes >= request->size;
}

static bool is_purged_enough(void *request)
{
    return has_room(request);
}

static void purge_memory(enum heap_name name, Size needed, const void *caller)
{
    enter(caller);
    struct request request = {.heap = octm_heap(name), .size = (size_t)needed};
    bool enough = false;
    if (request.heap && needed >= maxSize)
        octm_purge_all(request.heap);
    else if (request.heap && needed >= 0)
        enough = has_room(&request) ||
                 octm_purge_until(request.heap, request.size, is_purged_enough, &request);
    leave(enough ? noErr : memFullErr);
}

void PurgeMem(Size needed)
{
    purge_memory(CURRENT_HEAP, needed, CALLER);
}

void PurgeMemSys(Size needed)
{
    purge_memory(SYSTEM_HEAP, needed, CALLER);
}

static void reserve_memory(enum heap_name name, Size needed, const void *caller)
{
    enter(caller);
    OSErr result = satisfy(&(struct request){.heap = octm_heap(name),
                                             .size = (size_t)needed,
                                             .attempt = has_room,
                                             .needs_master = true});
    stir(NULL, NULL);
    leave(result);
}

void ReserveMem(Size needed)
{
    reserve_memory(CURRENT_HEAP, needed, CALLER);
}
ALIAS(ResrvMem, ReserveMem);

void ReserveMemSys(Size needed)
{
    reserve_memory(SYSTEM_HEAP, needed, CALLER);
}
