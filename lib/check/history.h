/* A block's history is a chain of events: the calls that allocated, tagged and freed it. Chains are
 * interned, so a block keeps one small number for all of it. Nothing here takes a lock of its own.
 */
#ifndef OCT_CHECK_HISTORY_H
#define OCT_CHECK_HISTORY_H

#include "checked.h"
#include "os/options.h"
#include "stack/stack.h"

#define HISTORY_BITS 21
#define NO_HISTORY   0

enum event_kind {
    EVENT_ALLOCATED, /* the word is a call stack, in these three */
    EVENT_FREED,
    EVENT_TOUCHED,
    EVENT_TAGGED,
    EVENT_EPOCH,  /* the high half of the serial number */
    EVENT_MADE,   /* an enum maker */
    EVENT_VERDICT /* in no block's history: see oct_suppresses_leak */
};

extern INTERNAL atomic_uint oct_history_has_tags;

bool oct_history_exists(uint32_t before, enum event_kind kind, uintptr_t word);

/* Returns `before` if there is no room for another history. */
uint32_t oct_history_add(uint32_t before, enum event_kind kind, uintptr_t word);

/* The word of the latest event of a kind, or 0. These three take any number as `history`. */
uintptr_t oct_history_word(uint32_t history, enum event_kind kind);
enum maker oct_history_maker(uint32_t history);
/* The history without the touch that it ends in, if it does. */
uint32_t oct_history_before_touch(uint32_t history);

/* The call stack from `caller` up, as deep as the stack option says. */
#define RECORDED_STACK(caller) STACK_OF(caller, load_relaxed(oct_options.stack))

static inline uint32_t history_add_call(uint32_t before, enum event_kind kind,
                                        const struct stack_trace *stack)
{
    return oct_history_add(before, kind, (uintptr_t)stack);
}

static inline uint32_t history_add_maker(uint32_t before, enum maker maker)
{
    return maker == MAKER_ANY ? before : oct_history_add(before, EVENT_MADE, maker);
}

/* The stack of the latest call of a kind, or NULL. */
static inline const struct stack_trace *history_stack(uint32_t history, enum event_kind kind)
{
    return (const struct stack_trace *)oct_history_word(history, kind);
}

#endif
