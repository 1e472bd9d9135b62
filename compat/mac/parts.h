/* The engine's calls on a heap. Most heaps are one contiguous zone. Where untouched memory is not
 * free, as in WebAssembly, a standard heap is several instead: its parts, which come as it fills.
 * No block lies in two of them. These calls take the lock if they need it. */
#ifndef OCTM_PARTS_H
#define OCTM_PARTS_H

#include "heap.h"

#define FIRST_PART ((size_t)256 << 10)
#define MOST_PARTS 96

#define SHORT_PATH static inline __attribute__((always_inline))

struct part {
    oct_zone *zone;
    uintptr_t start, span;
    size_t capacity, blocks;
    bool is_for_one;
    ptrdiff_t vacancies; /* its frees that no allocation has followed; negative after a failure */
};

/* A part's cache serves only if blocks come from where others were freed, and if it is not nearly
 * full. So an allocation takes a vacancy if there is one, and the part that is filling is limited
 * to three quarters until another follows it.
 *
 *     the heap's capacity = unclaimed + the parts' capacities
 *     vacancies = the sum of the parts' that are positive */
struct parts {
    size_t unclaimed, count, vacancies;
    struct part *recent, *filling;
    size_t withheld; /* by the limit */
    struct part of[MOST_PARTS];
    uint8_t hints[1024]; /* the likely part for each stretch of FIRST_PART bytes */
};

static inline bool has_parts(const struct heap *heap)
{
    return !OCT_HAS_PAGING && LIKELY(heap->parts);
}

/* Lets a heap that has just been set up, of `first` bytes, grow to `capacity`. It stays as it is if
 * there is no memory. */
void octm_open_parts(struct heap *heap, size_t first, size_t capacity);

/* The part that holds `address`, or NULL. */
oct_zone *octm_part_at(const struct heap *heap, const void *address);

void *octm_parts_clone(struct heap *heap, const void *block);
void *octm_parts_resize(struct heap *heap, void *block, enum oct_family family, size_t size,
                        bool may_move);
size_t octm_parts_room(const struct heap *heap);
size_t octm_parts_largest(const struct heap *heap, const struct oct_mover *mover);
bool octm_parts_compact(struct heap *heap, const struct oct_mover *mover, size_t size,
                        const void *growing);

/* The slow sides of what follows, which need the lock. The last part takes the place of one that
 * ends. */
struct part *octm_search_parts(struct parts *parts, const void *address);
struct part *octm_part_with_vacancy(struct parts *parts);
void *octm_alloc_elsewhere(struct heap *heap, struct part *failed, size_t size,
                           enum oct_family family, unsigned tag, bool clear);
void octm_end_part(struct parts *parts, struct part *part);

static inline bool part_holds(const struct part *part, const void *address)
{
    return (uintptr_t)address - part->start < part->span;
}

static inline uint8_t *hint_for(struct parts *parts, const void *address)
{
    return &parts->hints[(uintptr_t)address / FIRST_PART % sizeof parts->hints];
}

static inline struct part *find_part(struct parts *parts, const void *address)
{
    struct part *part = &parts->of[*hint_for(parts, address)];
    return LIKELY(part_holds(part, address)) ? part : octm_search_parts(parts, address);
}

SHORT_PATH void *parts_alloc(struct heap *heap, size_t size, enum oct_family family, unsigned tag,
                             bool clear)
{
    struct parts *parts = heap->parts;
    lock();
    struct part *part = parts->filling;
    if (parts->vacancies > 0) {
        part = LIKELY(parts->recent->vacancies > 0) ? parts->recent : octm_part_with_vacancy(parts);
        part->vacancies--;
        parts->vacancies--;
    }
    void *block = clear ? oct_exact_calloc(part->zone, size, family, tag)
                        : oct_exact_alloc(part->zone, size, family, tag);
    if (LIKELY(block))
        part->blocks++;
    else
        block = octm_alloc_elsewhere(heap, part, size, family, tag, clear);
    unlock();
    return block;
}

/* An empty part stays for the next blocks, until the heap grows. One that was made for a large
 * block goes at once, so that the host can use it, unless the checking build's quarantine needs it.
 */
SHORT_PATH bool parts_free(struct heap *heap, void *block, enum oct_family family)
{
    struct parts *parts = heap->parts;
    lock();
    struct part *part = find_part(parts, block);
    bool freed = oct_exact_free(LIKELY(part) ? part->zone : heap->engine, block, family) && part;
    if (LIKELY(freed)) {
        parts->vacancies += ++part->vacancies > 0;
        parts->recent = part;
        if (UNLIKELY(--part->blocks == 0) && part->is_for_one && !octm_checking)
            octm_end_part(parts, part);
    }
    unlock();
    return freed;
}

static inline size_t engine_count(const struct heap *heap)
{
    return has_parts(heap) ? heap->parts->count : 1;
}

static inline oct_zone *engine_number(const struct heap *heap, size_t index)
{
    return has_parts(heap) ? heap->parts->of[index].zone : heap->engine;
}

/* The zone to ask about any address. */
static inline oct_zone *engine_at(const struct heap *heap, const void *address)
{
    oct_zone *part = has_parts(heap) ? octm_part_at(heap, address) : NULL;
    return part ? part : heap->engine;
}

static inline bool heap_holds(const struct heap *heap, const void *address)
{
    return heap_spans(heap, address) && (!has_parts(heap) || octm_part_at(heap, address));
}

SHORT_PATH void *heap_alloc(struct heap *heap, size_t size, enum oct_family family, unsigned tag,
                            bool clear)
{
    if (has_parts(heap))
        return parts_alloc(heap, size, family, tag, clear);
    return (clear ? oct_exact_calloc : oct_exact_alloc)(heap->engine, size, family, tag);
}

SHORT_PATH bool heap_free(struct heap *heap, void *block, enum oct_family family)
{
    return has_parts(heap) ? parts_free(heap, block, family)
                           : oct_exact_free(heap->engine, block, family);
}

static inline void *heap_clone(struct heap *heap, const void *block)
{
    return has_parts(heap) ? octm_parts_clone(heap, block) : oct_exact_clone(heap->engine, block);
}

static inline size_t heap_size_of(const struct heap *heap, const void *block,
                                  enum oct_family family, unsigned *tag)
{
    return oct_exact_size(engine_at(heap, block), block, family, tag);
}

static inline bool heap_block_at(const struct heap *heap, const void *address,
                                 struct oct_block *block)
{
    return oct_zone_block_at(engine_at(heap, address), address, block);
}

static inline void *heap_resize(struct heap *heap, void *block, enum oct_family family, size_t size,
                                bool may_move)
{
    return has_parts(heap) ? octm_parts_resize(heap, block, family, size, may_move)
                           : oct_exact_resize(heap->engine, block, family, size, may_move);
}

static inline size_t heap_room(const struct heap *heap)
{
    return has_parts(heap) ? octm_parts_room(heap) : oct_zone_room(heap->engine);
}

static inline size_t heap_largest(const struct heap *heap, const struct oct_mover *mover)
{
    return has_parts(heap) ? octm_parts_largest(heap, mover)
                           : oct_zone_largest(heap->engine, mover);
}

static inline bool heap_compact(struct heap *heap, const struct oct_mover *mover, size_t size,
                                const void *growing)
{
    return has_parts(heap) ? octm_parts_compact(heap, mover, size, growing)
                           : oct_zone_compact(heap->engine, mover, size, growing);
}

#endif
