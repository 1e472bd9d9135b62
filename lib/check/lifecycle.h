/* The steps in the life of any checked block. They defer errors, and leave the reporting to their
 * callers. */
#ifndef OCT_CHECK_LIFECYCLE_H
#define OCT_CHECK_LIFECYCLE_H

#include "padded.h"
#include "serial.h"

/* The bytes that a padded block needs, or SIZE_MAX. Its rear red zone has room for a pointer at
 * least, or an int in a buffer, where room is short. */
static inline size_t padded_size(const oct_zone *zone, size_t front, size_t size)
{
    return size > LARGEST_REQUEST || front > LARGEST_REQUEST - size
               ? SIZE_MAX
               : front + size + (is_buffer(zone) ? 4 : 8);
}

/* Whether a new block of the zone gets a guard page. */
bool oct_lifecycle_wants_pages(const oct_zone *zone);

enum adoption {
    ADOPT_PLAIN,
    ADOPT_PAGED,
    ADOPT_ADMITTED /* plain, and the caller has tested the zone's limit */
};

/* A new block, or NULL with errno set. Hold no lock for these two. */
void *oct_lifecycle_alloc(oct_zone *zone, const struct request *request, struct origin origin);
/* Makes a checked block of the engine's new block at `base`, or frees that and returns NULL. */
void *oct_lifecycle_adopt(oct_zone *zone, char *base, const struct request *request,
                          struct origin origin, enum adoption how);

/* A live block that a call has been given, with its span locked if it is a padded block. */
struct locked_block {
    struct view view;
    struct lock *lock;
    enum finding finding; /* for oct_foreign_owner */
};

/* Unlocks a block of a zone that can be merged, and allocates in that zone or, if another thread
 * merges it meanwhile, in its heir. */
void *oct_lifecycle_alloc_with(struct locked_block *locked, const struct request *request,
                               struct origin origin);

/* Returns whether `address` starts a live block. If not, the view still tells what is there, and
 * the lock must still be released. */
bool oct_lifecycle_lock(oct_zone *zone, const void *address, struct locked_block *locked);

static inline void lifecycle_unlock(struct locked_block *locked)
{
    locked->lock = lock_switch(locked->lock, NULL);
}

/* The same for a caller that wants only the view. */
static inline bool lifecycle_look_up(oct_zone *zone, const void *address,
                                     struct locked_block *locked)
{
    bool is_live = oct_lifecycle_lock(zone, address, locked);

    lifecycle_unlock(locked);
    return is_live;
}

/* Defers the error of a call that wants a block of `family` and was given `address`. Returns
 * false if the view does not tell. */
bool oct_lifecycle_defer_misuse(const struct view *view, const void *address,
                                enum oct_family family);

/* Checks a live block's red zones. */
void oct_lifecycle_examine(struct view *view);

/* Frees the block, and unlocks it. */
void oct_lifecycle_free(struct locked_block *locked, const struct stack_trace *stack);

#endif
