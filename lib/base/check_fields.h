/* What the checking layer keeps inside the engine's structures.
 *
 * A red zone is a run of known bytes beside a block, in which an overrun shows. A shadow record
 * holds a block's size, state and history, apart from the block. There are two layouts:
 *
 *     slot          | block | red zone |              the default zone's, up to 510 bytes
 *     padded block  | red zone | block | red zone |   all others
 *
 * Either fills one block of the engine. A segment's shadow records form its shadow array. */
#ifndef OCT_CHECK_FIELDS_H
#define OCT_CHECK_FIELDS_H

#include "class.h"

#define LARGEST_SLOT_SHIFT 9
#define LARGEST_SLOT       ((size_t)1 << LARGEST_SLOT_SHIFT)
#define CACHED_SITES       1024

enum state {
    STATE_UNUSED,
    STATE_RELEASED, /* a padded block that is past its quarantine, or is being resized */
    STATE_FREED,    /* poisoned */
    STATE_LIVE
};

/* From the top, `bits` holds the history, the state, and a slot's size or a padded block's flags.
 */
struct shadow {
    _Atomic uint32_t serial, bits;
};

#define STATE_SHIFT   LARGEST_SLOT_SHIFT
#define HISTORY_SHIFT (STATE_SHIFT + 2)

enum padded_flag {
    PADDED_PAGED = 1,   /* the engine's block ends with a guard page */
    PADDED_WATCHED = 2, /* by touch tracking */
    PADDED_TOUCHED = 4,
    PADDED_ORPHAN = 8,    /* freed by the end of its zone */
    PADDED_PROTECTED = 16 /* paged by mprotect, not by guard markers alone */
};

struct padded_shadow {
    struct shadow shadow;
    uint64_t size : 48;
    uint64_t front : 16; /* the bytes before the block: in granules if paged, else their log */
};

#define CHECK_SPAN_FIELDS                                                                          \
    void *checks;                /* its shadow array, or NULL */                                   \
    struct padded_shadow padded; /* of a large block */

#define CHECK_SPAN_INIT(span) ((span)->checks = NULL, store_relaxed((span)->padded.shadow.bits, 0))

/* For each segment; see shadow_array_at and room_in_plain_padded. */
#define CHECK_LEAF_FIELDS                                                                          \
    atomic_uintptr_t shadow_arrays[LEAF_SIZE / SEGMENT_SIZE];                                      \
    _Atomic(char *) padded_hints[LEAF_SIZE / SEGMENT_SIZE];

/* Freed padded blocks, oldest first, by where the engine's block starts. */
struct quarantine {
    char **ring;
    uint32_t first, room;
    size_t cost, budget; /* a zone's budget is 0, for the usual one */
    atomic_size_t count, bytes;
    atomic_size_t charged; /* for a zone's live blocks; see check/limit.h */
    size_t most_charged;
};

struct queued_slot {
    char *start;
    struct shadow *shadow;
};

/* See slot_queue.h. The positions wrap round, and the limits may lag. All zeros is a queue that
 * refuses both calls. */
struct slot_queue {
    _Alignas(32) struct queued_slot *ring;
    uint32_t head, tail;
    uint32_t take_limit, add_limit;
    uint32_t mask; /* the ring's length, less 1 */
};

/* How a call from `stack` changes a shadow record's bits, the size aside; see site_cache.h. */
struct cached_site {
    const struct stack_trace *stack;
    uint32_t key, bits;
};

/* A thread's freed blocks of the default zone, and its latest call sites. */
struct thread_quarantine {
    struct slot_queue slots[LARGEST_SLOT_SHIFT - MIN_SHIFT + 1];
    struct quarantine padded;
    size_t granted; /* by the budget for free memory, to all of the above */
    struct cached_site sites[CACHED_SITES];
};

static inline bool is_slot_kind(size_t kind)
{
    return kind - MIN_SHIFT <= LARGEST_SLOT_SHIFT - MIN_SHIFT;
}

#endif
