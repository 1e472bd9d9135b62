/* The register of zones that lie in their callers' buffers. Any two of them are apart, or one lies
 * in a block of the other. Their records are outside the buffers, which may vanish unannounced. */
#include "heap.h"

#include <string.h>

size_t octm_buffer_count;
struct heap **octm_buffers;

static struct heap *spare_records;

static uintptr_t start_of(const struct heap *heap)
{
    return (uintptr_t)heap->zone;
}

static uintptr_t end_of(const struct heap *heap)
{
    return (uintptr_t)heap->base + heap->span;
}

/* How many zones start below `address`. */
static size_t count_below(uintptr_t address)
{
    size_t low = 0, high = octm_buffer_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (start_of(octm_buffers[middle]) < address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static struct heap *innermost_at(uintptr_t address)
{
    size_t below = count_below(address);
    struct heap *heap = below ? octm_buffers[below - 1] : NULL;
    while (heap && address >= end_of(heap))
        heap = heap->host;
    return heap;
}

static void retire_record(struct heap *heap)
{
    *heap = (struct heap){.generation = heap->generation + 1,
                          .tables = heap->tables,
                          .table_room = heap->table_room,
                          .purge_links = heap->purge_links,
                          .free_masters = heap->free_masters,
                          .free_mask = heap->free_mask,
                          .ownerships = heap->ownerships,
                          .ownership_room = heap->ownership_room,
                          .retired = heap->retired,
                          .next_spare = spare_records};
    spare_records = heap;
}

void octm_end_buffers(const void *block, size_t size, size_t kept)
{
    uintptr_t start = (uintptr_t)block;
    size_t first = count_below(start), last = count_below(start + size), survivors = first;
    for (size_t i = first; i < last; i++) {
        struct heap *heap = octm_buffers[i];
        if (end_of(heap) > start + kept || (heap->host && !heap->host->zone))
            retire_record(heap);
        else
            octm_buffers[survivors++] = heap;
    }
    if (survivors == last)
        return;
    memmove(&octm_buffers[survivors], &octm_buffers[last],
            (octm_buffer_count - last) * sizeof(struct heap *));
    octm_buffer_count -= last - survivors;
    octm_update_plain();
}

static void end_zone(struct heap *heap)
{
    octm_end_buffers(heap->zone, end_of(heap) - start_of(heap), 0);
}

static bool is_intact(const struct heap *heap)
{
    struct oct_block block;
    if (heap->in_malloc_block && !oct_block_at(heap->zone, &block))
        return false;
    return heap->zone->sparePtr == (const char *)heap;
}

/* Whether is_intact can run. A Zone may lie at any address, so the field may straddle two pages. */
static bool is_mapped(const struct heap *heap)
{
    const char *field = (const char *)heap->zone + offsetof(Zone, sparePtr);
    return oct_system_is_readable(field) && oct_system_is_readable(field + sizeof(Ptr) - 1);
}

static bool is_lost(const struct heap *heap)
{
    return (!oct_zone_of(heap->zone) && !is_mapped(heap)) || !is_intact(heap);
}

struct heap *octm_buffer_of(const void *address)
{
    struct heap *heap;
    while ((heap = innermost_at((uintptr_t)address)) && !is_intact(heap))
        end_zone(heap);
    return heap;
}

void octm_end_lost_buffers_at(const void *address)
{
    for (struct heap *heap = innermost_at((uintptr_t)address), *host; heap; heap = host) {
        host = heap->host;
        if (is_lost(heap))
            end_zone(heap);
    }
}

void octm_end_lost_buffers(void)
{
    for (size_t i = 0; i < octm_buffer_count;) {
        if (is_lost(octm_buffers[i]))
            end_zone(octm_buffers[i]);
        else
            i++;
    }
}

static bool is_in_one_block(struct heap *heap, const char *start, const char *limit)
{
    struct oct_block block;
    return oct_zone_block_at(heap->engine, start, &block) && block.family != OCT_FAMILY_MASTERS &&
           limit <= (char *)block.start + block.size;
}

/* Finds the zone that a new one will nest in. An older zone that merely overlaps the buffer is
 * being reused, and ends. Returns false if the buffer is not the program's to use. */
static bool find_host(const char *start, const char *limit, struct heap **host)
{
    octm_end_lost_buffers_at(start);
    while ((*host = octm_heap_of(start)) && !is_in_one_block(*host, start, limit)) {
        if (is_standard(*host))
            return false;
        end_zone(*host);
    }
    if (*host && is_standard(*host))
        *host = NULL;
    return true;
}

/* Makes sure of a spare record and of a place in the register, for a zone at `start`. One that
 * starts there already will leave both. */
static bool reserve_record(const char *start)
{
    if (count_below((uintptr_t)start + 1) > count_below((uintptr_t)start))
        return true;
    struct heap **buffers =
        oct_reallocarray(octm_buffers, octm_buffer_count + 1, sizeof(struct heap *));
    if (!buffers)
        return false;
    octm_buffers = buffers;
    if (!spare_records)
        spare_records = oct_calloc(1, sizeof *spare_records);
    return spare_records;
}

static struct heap *register_record(const char *start)
{
    struct heap *heap = spare_records;
    spare_records = heap->next_spare;
    size_t place = count_below((uintptr_t)start);
    memmove(&octm_buffers[place + 1], &octm_buffers[place],
            (octm_buffer_count++ - place) * sizeof(struct heap *));
    octm_buffers[place] = heap;
    octm_update_plain();
    return heap;
}

OSErr octm_open_buffer(char *start, char *limit, short more_masters, struct heap **result)
{
    size_t size = (uintptr_t)limit - (uintptr_t)start;
    struct heap *host;
    octm_start_up();
    if (!start || (uintptr_t)limit < (uintptr_t)start || size <= sizeof(Zone) ||
        size / MASTER_SIZE >= UINT32_MAX || !reserve_record(start))
        return memFullErr;
    if (!find_host(start, limit, &host))
        return paramErr;

    oct_zone *engine = oct_zone_create_with(&(struct oct_zone_config){
        .flags = OCT_ZONE_EXACT, .capacity = size - sizeof(Zone), .buffer = start + sizeof(Zone)});
    if (!engine)
        return memFullErr;
    oct_zone_set_name(engine, "Mac buffer");
    octm_end_buffers(start, size, 0);

    struct oct_block block;
    struct heap *heap = *result = register_record(start);
    octm_set_up_heap(heap, (THz)start, engine, more_masters);
    heap->host = host;
    heap->in_malloc_block = oct_block_at(start, &block) && block.family == OCT_FAMILY_MALLOC;
    return noErr;
}
