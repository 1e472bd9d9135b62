/* What the checking layer keeps inside the engine's structures.
 *
 * A checked block is a slot or a frame. A slot is a plain block of up to 512 bytes: it starts where
 * the engine's block does, the rest of that is its guard, and it has a stamp. Any other block is a
 * frame: it has a guard of its own on each side, and an entry. */
#ifndef OCT_CHECK_FIELDS_H
#define OCT_CHECK_FIELDS_H

#include "class.h"

#define LARGEST_SLOT_SHIFT 9
#define LARGEST_SLOT       ((size_t)1 << LARGEST_SLOT_SHIFT)
#define SHORTCUT_COUNT     1024

enum state {
    STATE_UNUSED,
    STATE_RELEASED, /* a frame that is past its quarantine, or is being resized */
    STATE_FREED,    /* poisoned */
    STATE_LIVE
};

/* From the top, `bits` holds the history, the state, and a slot's size or a frame's flags. */
struct stamp {
    _Atomic uint32_t serial, bits;
};

#define STATE_SHIFT   LARGEST_SLOT_SHIFT
#define HISTORY_SHIFT (STATE_SHIFT + 2)

enum frame_flag {
    FRAME_PAGED = 1,   /* the engine's block ends with a guard page */
    FRAME_WATCHED = 2, /* by touch tracking */
    FRAME_TOUCHED = 4,
    FRAME_ORPHAN = 8 /* freed by the end of its zone */
};

struct entry {
    struct stamp stamp;
    uint64_t size : 48;
    uint64_t front : 16; /* the bytes before the block: in granules if paged, else their log */
};

/* Freed frames, oldest first, by where the engine's block starts. */
struct quarantine {
    char **ring;
    size_t first, room;
    size_t cost;
    atomic_size_t count, bytes;
};

struct stamped_slot {
    char *start;
    struct stamp *stamp;
};

/* See slot_queue.h. The positions wrap round, and the limits may lag. All zeros is a queue that
 * refuses both calls. */
struct slot_queue {
    _Alignas(32) struct stamped_slot *ring;
    uint32_t head, tail;
    uint32_t take_limit, add_limit;
};

/* How a call from `caller` changes a stamp's bits, the size aside. */
struct shortcut {
    const void *caller;
    uint32_t key, bits;
};

/* A thread's freed blocks of the default zone, and its latest call sites. */
struct thread_quarantine {
    struct slot_queue slots[LARGEST_SLOT_SHIFT - MIN_SHIFT + 1];
    struct quarantine frames;
    struct shortcut shortcuts[SHORTCUT_COUNT];
};

static inline bool is_slot_kind(size_t kind)
{
    return kind - MIN_SHIFT <= LARGEST_SLOT_SHIFT - MIN_SHIFT;
}

#endif
