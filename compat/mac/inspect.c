/* The validity checks and the heap dump. None changes MemError. */
#include "scramble.h"

#include <stdarg.h>
#include <unistd.h>

static bool owns_its_block(struct heap *heap, const struct master *master)
{
    unsigned number;
    size_t size = master->state & ROUNDED ? rounded_size(master->size) : master->size;
    size_t held = oct_exact_size(heap->engine, master->data, OCT_FAMILY_HANDLE, &number);
    return held != OCT_NO_SIZE && (master->state & PURGING ? held >= size : held == size) &&
           number == number_of(heap, master);
}

Boolean IsHandleValid(Handle handle)
{
    lock();
    octm_end_lost_buffers_at(handle);
    struct handle found = octm_look_up(handle);
    bool valid =
        found.master && (found.master->state & LIVE) && owns_its_block(found.heap, found.master);
    unlock();
    return valid;
}

Boolean IsPointerValid(Ptr pointer)
{
    lock();
    octm_end_lost_buffers_at(pointer);
    struct heap *heap = octm_heap_of(pointer);
    bool valid =
        heap && oct_exact_size(heap->engine, pointer, OCT_FAMILY_POINTER, NULL) != OCT_NO_SIZE;
    unlock();
    return valid;
}

static bool has_sound_queue(struct heap *heap, size_t length)
{
    for (uint32_t i = heap->first_free; i != heap->end_free; i++) {
        const struct master *master = as_master(heap, master_at(heap, *in_ring(heap, i)));
        if (!master || master->state)
            return false;
    }
    return heap->end_free - heap->first_free == length;
}

static bool is_sound(struct heap *heap)
{
    size_t free = 0, purgeable = 0;
    if (!heap)
        return true;
    if (oct_zone_check(heap->engine) != 0)
        return false;
    FOR_EACH_MASTER (master, heap) {
        bool live = master->state & LIVE;
        if (!as_master(heap, master) || (live && master->data && !owns_its_block(heap, master)))
            return false;
        if (may_purge(master) && !*purge_link(heap, number_of(heap, master)))
            return false;
        free += !live;
        purgeable += is_purgeable(master);
    }
    return purgeable == heap->purgeable && has_sound_queue(heap, free);
}

Boolean IsHeapValid(void)
{
    enter(CALLER);
    bool sound = is_sound(heap_at(APPLICATION_HEAP));
    unlock();
    return sound;
}

Boolean CheckAllHeaps(void)
{
    bool sound = true;
    enter(CALLER);
    octm_end_lost_buffers();
    for (size_t i = 0; sound && i < heap_count(); i++)
        sound = is_sound(heap_at(i));
    unlock();
    return sound;
}

struct dump {
    struct heap *heap;
    int descriptor;
    size_t blocks[OCT_FAMILY_MASTERS + 1], bytes[OCT_FAMILY_MASTERS + 1];
};

static const char *const kinds[] = {
    [OCT_FAMILY_MALLOC] = "malloc",
    [OCT_FAMILY_POINTER] = "pointer",
    [OCT_FAMILY_HANDLE] = "handle",
    [OCT_FAMILY_MASTERS] = "masters",
};

/* dprintf would call malloc, which may be built on NewPtr. Returns false if the write fails. */
OCT_PRINTF(2, 3) static bool print(const struct dump *dump, const char *format, ...)
{
    char line[160];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    return length < (int)sizeof line && write(dump->descriptor, line, (unsigned)length) == length;
}

static int dump_block(const struct oct_block *block, void *context)
{
    struct dump *dump = context;
    struct master *master =
        block->family == OCT_FAMILY_HANDLE ? master_at(dump->heap, block->tag) : NULL;
    size_t size = master ? master->size : block->size;
    dump->blocks[block->family]++;
    dump->bytes[block->family] += size;
    if (!master)
        return !print(dump, "  %p %10zu %s\n", block->start, size, kinds[block->family]);
    return !print(dump, "  %p %10zu handle %p%s%s%s\n", block->start, size, (void *)master,
                  master->state & LOCKED ? " locked" : "",
                  master->state & PURGEABLE ? " purgeable" : "",
                  master->state & kHandleIsResourceMask ? " resource" : "");
}

static void dump_heap(struct heap *heap, int descriptor)
{
    struct dump dump = {.heap = heap, .descriptor = descriptor};
    const char *name = oct_zone_name(heap->engine);
    octm_free_retired(heap);
    print(&dump, "%s zone, %p to %p\n", name ? name : "Mac", (void *)heap->zone,
          (void *)octm_heap_end(heap));
    oct_zone_walk(heap->engine, dump_block, &dump);
    for (int family = OCT_FAMILY_POINTER; family <= OCT_FAMILY_MASTERS; family++)
        print(&dump, "  total %-7s %10zu bytes in %zu blocks\n", kinds[family], dump.bytes[family],
              dump.blocks[family]);
    print(&dump, "  total free    %10ld bytes\n", octm_free_bytes(heap));
}

void oct_mac_dump(THz zone, int descriptor)
{
    lock();
    octm_end_lost_buffers();
    for (size_t i = 0; i < heap_count(); i++)
        if (heap_at(i) && (!zone || heap_at(i)->zone == zone))
            dump_heap(heap_at(i), descriptor);
    unlock();
}
