/* The steps in the life of any checked block. They note faults, and leave the reporting to their
 * callers. */
#ifndef OCT_CHECK_LIFE_H
#define OCT_CHECK_LIFE_H

#include "frame.h"
#include "serial.h"

/* The bytes that a frame needs, or SIZE_MAX. Its rear guard takes a stray pointer at least, or an
 * int in a buffer, where room is short. */
static inline size_t framed_size(const oct_zone *zone, size_t front, size_t size)
{
    return size > LARGEST_REQUEST || front > LARGEST_REQUEST - size
               ? SIZE_MAX
               : front + size + (is_buffer(zone) ? 4 : 8);
}

/* Whether a new block of the zone gets a guard page. */
bool oct_life_wants_pages(const oct_zone *zone);

/* A new block, or NULL with errno set. Hold no lock for these two. */
void *oct_life_begin(oct_zone *zone, const struct request *request, struct birth birth);
/* Makes a checked block of the engine's new block at `base`, or frees that and returns NULL. */
void *oct_life_adopt(oct_zone *zone, char *base, const struct request *request, struct birth birth,
                     bool paged);

/* A live block that a call has been given, with its span locked if it is a frame. */
struct held {
    struct view view;
    struct lock *lock;
    enum finding finding; /* for oct_foreign_owner */
};

/* Returns whether `address` starts a live block. If not, the view still tells what is there, and
 * the lock must still be released. */
bool oct_life_hold(oct_zone *zone, const void *address, struct held *held);

static inline void life_let_go(struct held *held)
{
    held->lock = lock_switch(held->lock, NULL);
}

/* The same for a caller that wants only the view. */
static inline bool life_look(oct_zone *zone, const void *address, struct held *held)
{
    bool is_live = oct_life_hold(zone, address, held);

    life_let_go(held);
    return is_live;
}

/* Notes why a call that wants a block of `family` cannot have `address`, and returns false if the
 * view does not tell. */
bool oct_life_note_misuse(const struct view *view, const void *address, enum oct_family family);

/* Checks a live block's guards. */
void oct_life_examine(struct view *view);

/* Frees the block, and lets go of it. */
void oct_life_end(struct held *held, const struct trace *trace);

#endif
