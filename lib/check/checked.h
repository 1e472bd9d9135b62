/* What the public calls turn into in the checking build. */
#ifndef OCT_CHECK_CHECKED_H
#define OCT_CHECK_CHECKED_H

#include "zone/zone.h"

/* A public call, as a report names it. */
struct call {
    const char *name;
    const void *caller; /* NULL for the check at exit */
};

/* In an inlined function this is the caller of the one that it is part of. */
#define CALLER          OCT_CALLER
#define THIS_CALL(name) ((struct call){name, CALLER})
#define BLAMED(name)    ((struct call){name, oct_blamed ? oct_blamed : CALLER})

extern INTERNAL OCT_THREAD_LOCAL const void *oct_blamed_callers;
#define oct_blamed OCT_OWN(oct_blamed_callers)

/* The call that made a block, which only its own counterpart may free; see operators.c. */
enum maker {
    MAKER_ANY,
    MAKER_MALLOC,
    MAKER_NEW,
    MAKER_NEW_ARRAY,
    MAKER_ALIGNED_NEW,
    MAKER_ALIGNED_NEW_ARRAY
};

struct stack_trace;
void *oct_checked_malloc_as(size_t size, enum maker maker, const void *caller,
                            const struct stack_trace *stack);
void *oct_checked_alloc_as(const struct request *request, enum maker maker, struct call call);

void *oct_checked_malloc(size_t size, const void *caller);
void *oct_checked_calloc(size_t size, const void *caller);
void oct_checked_free(void *block, const void *caller);
void *oct_checked_realloc(void *block, size_t size, const void *caller);

/* `zone` may be NULL in all of these, or destroyed. */
void *oct_checked_alloc(oct_zone *zone, const struct request *request, struct call call);
void *oct_checked_alloc_near(oct_zone *zone, const void *neighbour, size_t size, struct call call);
struct group;
void *oct_checked_alloc_group(oct_zone *zone, const struct group *group, struct call call);
void oct_checked_zone_free(oct_zone *zone, void *block, struct call call);
void oct_checked_zone_end(oct_zone *zone, bool destroy, struct call call);
void *oct_checked_zone_realloc(oct_zone *zone, void *block, size_t size, struct call call);

void *oct_checked_resize_in_place(void *block, size_t size, struct call call);
size_t oct_checked_usable_size(const void *block);

/* Reports a destroyed zone, and sets errno. */
bool oct_checked_zone_is_usable(const oct_zone *zone, struct call call);

/* The zone is usable in all that follow, and exact or contiguous as the public call needs it. */
bool oct_checked_exact_free(oct_zone *zone, void *block, enum oct_family family, struct call call);
size_t oct_checked_exact_size(oct_zone *zone, const void *block, enum oct_family family,
                              unsigned *tag);
void *oct_checked_exact_resize(oct_zone *zone, void *block, enum oct_family family, size_t size,
                               bool may_move, struct call call);
void *oct_checked_exact_clone(oct_zone *zone, const void *block, struct call call);
bool oct_checked_compact(oct_zone *zone, const struct oct_mover *mover, size_t size,
                         const void *growing, struct call call);
size_t oct_checked_largest(oct_zone *zone, const struct oct_mover *mover, struct call call);
size_t oct_checked_room(oct_zone *zone);

/* Whether `address` is in what is left of a destroyed zone. */
bool oct_checked_is_orphan(const void *address);

bool oct_checked_block_at(oct_zone *zone, const void *address, struct oct_block *block);

/* With no zone, these two take the whole heap. The check prints and counts its faults. */
int oct_checked_walk(oct_zone *zone, oct_visitor *visit, void *context);
int oct_checked_verify(oct_zone *zone, struct call call);

#endif
