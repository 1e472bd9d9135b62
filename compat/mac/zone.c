/* The calls that make, name and choose zones, and their low-memory counterparts. */
#include "room.h"

/* What SetApplLimit was given, or NULL for the end of the application zone. */
static Ptr application_limit;

void InitZone(GrowZoneUPP grow_zone, short more_masters, void *limit, void *start)
{
    struct heap *heap;
    enter(CALLER);
    OSErr result = octm_open_buffer(start, limit, more_masters, &heap);
    if (result == noErr) {
        /* If they do not fit, the zone is still good for pointers. */
        if (more_masters > 0)
            octm_add_masters(heap, (size_t)more_masters);
        heap->zone->gzProc = grow_zone;
        octm_thread.zone = octm_expose(heap);
    }
    leave(result);
}

static THz zone_named(enum heap_name name)
{
    lock();
    THz zone = octm_expose(octm_heap(name));
    unlock();
    return zone;
}

THz ApplicationZone(void)
{
    return zone_named(APPLICATION_HEAP);
}
ALIAS(ApplicZone, ApplicationZone);
ALIAS(LMGetApplZone, ApplicationZone);

THz SystemZone(void)
{
    return zone_named(SYSTEM_HEAP);
}
ALIAS(LMGetSysZone, SystemZone);

THz LMGetTheZone(void)
{
    return zone_named(CURRENT_HEAP);
}

THz GetZone(void)
{
    THz zone = zone_named(CURRENT_HEAP);
    MemErr = zone ? noErr : memFullErr;
    return zone;
}

THz *oct_mac_current_zone(void)
{
    zone_named(CURRENT_HEAP);
    return &octm_thread.zone;
}

static bool choose_zone(THz zone)
{
    lock();
    bool is_zone = octm_heap_of_zone(zone);
    unlock();
    if (is_zone)
        octm_thread.zone = zone;
    return is_zone;
}

void SetZone(THz zone)
{
    MemErr = choose_zone(zone) ? noErr : memAZErr;
}

void LMSetTheZone(THz value)
{
    choose_zone(value);
}

THz oct_mac_swap_zone(THz zone)
{
    lock();
    const struct heap *previous = octm_heap(CURRENT_HEAP);
    octm_thread.zone = octm_heap_of_zone(zone) ? zone : APPLICATION->zone;
    THz result = previous && previous != APPLICATION ? previous->zone : NULL;
    unlock();
    return result;
}

void SetGrowZone(GrowZoneUPP grow_zone)
{
    lock();
    struct heap *heap = octm_heap(CURRENT_HEAP);
    if (heap)
        heap->zone->gzProc = grow_zone;
    leave(heap ? noErr : memFullErr);
}

GrowZoneUPP GetGrowZone(void)
{
    lock();
    struct heap *heap = octm_heap(CURRENT_HEAP);
    GrowZoneUPP grow_zone = heap ? heap->zone->gzProc : NULL;
    leave(noErr);
    return grow_zone;
}

Handle GZSaveHnd(void)
{
    return octm_saved_handle;
}
ALIAS(LMGetGZRootHnd, GZSaveHnd);

void LMSetGZRootHnd(Handle value)
{
    octm_saved_handle = value;
}

static Ptr application_end(void)
{
    struct heap *heap = octm_heap(APPLICATION_HEAP);
    return heap ? octm_heap_end(heap) : NULL;
}

Ptr LMGetHeapEnd(void)
{
    lock();
    Ptr end = application_end();
    unlock();
    return end;
}

Ptr TopMem(void)
{
    MemErr = noErr;
    return LMGetHeapEnd();
}

Ptr GetApplLimit(void)
{
    lock();
    Ptr limit = application_limit ? application_limit : application_end();
    unlock();
    return limit;
}
ALIAS(LMGetApplLimit, GetApplLimit);

/* The zone is at its full size already and never shrinks, so the limit is only remembered. */
void LMSetApplLimit(Ptr value)
{
    lock();
    struct heap *heap = octm_heap(APPLICATION_HEAP);
    application_limit =
        heap && value >= (Ptr)heap->zone && value < octm_heap_end(heap) ? value : NULL;
    unlock();
}

void SetApplLimit(void *limit)
{
    LMSetApplLimit(limit);
    MemErr = noErr;
}
