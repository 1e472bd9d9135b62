/* What the engine tells the heap profiler. The profiler's lock comes after all others, so the
 * caller may hold any unless a comment says otherwise. The checking build has no profiler. */
#ifndef OCT_PROFILE_HOOKS_H
#define OCT_PROFILE_HOOKS_H

#include "base.h"

/* One bit for each value of filter_index. A clear bit proves that a block is no sample. */
struct sample_filter {
    size_t mask;
    atomic_uint words[];
};

/* NULL until profiling starts, and never again. */
extern INTERNAL _Atomic(struct sample_filter *) oct_sample_filter;

/* A macro, so that even at -O0 no call of a profiler that is absent remains. */
#define is_profiling()                                                                             \
    (OCT_HAS_PROFILER && !OCT_CHECKING && UNLIKELY(load_relaxed(oct_sample_filter) != NULL))

/* Neighbouring blocks share a cache line of the filter. */
ALWAYS_INLINE size_t filter_index(const void *block)
{
    return ((uintptr_t)block >> 4) + ((uintptr_t)block >> 21) * 0x9e37;
}

/* The rest are for when is_profiling(). `zone` is NULL for the default zone. */

ALWAYS_INLINE bool may_be_sample(const void *block)
{
    struct sample_filter *filter = atomic_load_explicit(&oct_sample_filter, memory_order_acquire);
    size_t index = filter_index(block) & filter->mask;

    return UNLIKELY(load_relaxed(filter->words[index / 32]) >> index % 32 & 1);
}

/* Counts a small block of the default zone, and allocates it if it is to be a sample; else returns
 * NULL. See core/sample_slab.h. Hold no lock. */
char *oct_profile_alloc_small(size_t size, unsigned size_class);

/* A block has been resized in the room that it had, which the inline paths do unseen. So a sample
 * stays one, at its new size, and no other block becomes one. Returns false if the profile is
 * exact, and wants the caller's stack. */
bool oct_profile_stays_put(const void *block, size_t size);

/* This is for any block but a small one of the default zone; NULL if there was no memory. */
void oct_profile_allocated(oct_zone *zone, const void *block, size_t size);
/* Comes before any other thread can be given the block. */
void oct_profile_freed(const void *block);
/* Counts as a free and an allocation, unless the block `had_room` and can stay put. */
void oct_profile_resized(oct_zone *zone, const void *block, size_t size, bool had_room);
void oct_profile_moved(const void *from, const void *to);

/* The zone is locked, and all its blocks and its children's are about to go. */
void oct_profile_zone_cleared(oct_zone *zone);
/* The zone's blocks now belong to `heir`, which is the zone itself if it has a new name. */
void oct_profile_zone_passed(oct_zone *zone, oct_zone *heir);

void oct_profile_process_exits(void);

/* These are for any time. The first starts profiling, once the profile option is set. */
void oct_profile_options_changed(void);
void oct_profile_before_fork(void);
void oct_profile_after_fork(bool in_child);

#endif
