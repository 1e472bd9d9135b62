/* A block's history is a chain of events: the calls that allocated, tagged and freed it. Chains are
 * interned, so a block keeps one small number for all of it. Nothing here takes a lock of its own.
 */
#ifndef OCT_CHECK_HISTORY_H
#define OCT_CHECK_HISTORY_H

#include "trace.h"

#define HISTORY_BITS 21
#define NO_HISTORY   0

enum event_kind {
    EVENT_ALLOCATED, /* the word is a return address, in these four */
    EVENT_FREED,
    EVENT_TOUCHED,
    EVENT_FRAME, /* an outer frame of the call that follows */
    EVENT_TAGGED,
    EVENT_EPOCH,   /* the high half of the serial number */
    EVENT_REPORTED /* no block's: a call site that has had its report */
};

extern INTERNAL atomic_uint oct_history_has_tags;

bool oct_history_exists(uint32_t before, enum event_kind kind, uintptr_t word);

/* These return `before`, or less than all the frames, if there is no room for more. */
uint32_t oct_history_add(uint32_t before, enum event_kind kind, uintptr_t word);
uint32_t oct_history_add_trace(uint32_t before, enum event_kind kind, const struct trace *trace);

/* A call's stack, as deep as the stack option says. Hold no lock: the unwinder may allocate. */
void oct_history_capture(struct trace *trace, const void *caller);

/* The word of the latest event of a kind, or 0. These three take any number as `history`. */
uintptr_t oct_history_word(uint32_t history, enum event_kind kind);
/* The history without the touch that it ends in, if it does. */
uint32_t oct_history_before_touch(uint32_t history);
/* The stack of the latest call of a kind; of depth 0 if there was none. */
void oct_history_trace(uint32_t history, enum event_kind kind, struct trace *trace);

#endif
