/* Guessing a stack, so that its return addresses can be loaded all at once: a walk must wait for
 * each before it can find the next. A call site and a stack pointer nearly always go with the same
 * places for those addresses. If the places and the words found there are those of a known stack
 * whose frames all have fixed sizes, it is that stack, for each word proves the next place.
 *
 * Both tables are shared and overwritten freely: a wrong entry can only make a guess fail. */
#ifndef OCT_STACK_GUESS_H
#define OCT_STACK_GUESS_H

#include "walk.h"

#define GUESSED_DEPTH 8
#define LAYOUT_BITS   13
#define GUESS_BITS    14

/* Where the return addresses of frames 1 to 7 lie, in bytes above the stack pointer. A short stack
 * repeats its last. `depth` is the one asked for, and 0 in an unused entry. */
union layout {
    struct {
        uint16_t depth, places[GUESSED_DEPTH - 1];
    };
    uint64_t bits[2];
};

struct guesses {
    union layout layouts[1 << LAYOUT_BITS];
    _Atomic(struct stack_trace *) stacks[1 << GUESS_BITS];
};

extern INTERNAL struct guesses oct_guesses;

READS_STACKS ALWAYS_INLINE union layout *layout_for(uintptr_t pc, uintptr_t sp)
{
    return &oct_guesses.layouts[(uint32_t)(pc + sp * 0x101) * 0x9e3779b1U >> (32 - LAYOUT_BITS)];
}

/* The factors are arbitrary odd numbers. A dlclose changes every key. */
READS_STACKS ALWAYS_INLINE uint64_t guess_key(uintptr_t pc, uintptr_t sp, union layout layout)
{
    static const uint64_t factors[] = {0xa0761d6478bd642f, 0xe7037ed1a0b428db, 0x8ebc6af09c88c6e3,
                                       0x589965cc75374cc3, 0x1d8e4e27c47d124f, 0xbf58476d1ce4e5b9,
                                       0x94d049bb133111eb};
    uint64_t key = load_relaxed(oct_stack_tables.unloads) + pc * 0xd6e8feb86659fd93 +
                   layout.bits[0] * 0xff51afd7ed558ccd + layout.bits[1] * 0xc4ceb9fe1a85ec53;

#pragma GCC unroll 7
    for (size_t i = 0; i < LENGTH_OF(factors); i++)
        key += *(const uintptr_t *)(sp + layout.places[i]) * factors[i];
    return key;
}

/* The stack, or NULL. It reads nothing above `top`. */
READS_STACKS ALWAYS_INLINE struct stack_trace *guess_stack(uintptr_t pc, uintptr_t sp,
                                                           uintptr_t top, size_t depth)
{
    const volatile union layout *shared = layout_for(pc, sp);
    union layout layout = {.bits = {shared->bits[0], shared->bits[1]}};

    /* Each word of a layout may come from another thread's store, and ends in its highest place. */
    for (size_t i = sizeof sp / 2 - 2; i < GUESSED_DEPTH - 1; i += sizeof sp / 2)
        if (UNLIKELY(sp + layout.places[i] > top))
            return NULL;
    if (UNLIKELY(layout.depth != depth))
        return NULL;

    uint64_t key = guess_key(pc, sp, layout);
    struct stack_trace *stack =
        atomic_load_explicit(&oct_guesses.stacks[key >> (64 - GUESS_BITS)], memory_order_acquire);
    return LIKELY(stack && stack->guess_key == key) ? stack : NULL;
}

READS_STACKS ALWAYS_INLINE void remember_guess(uintptr_t pc, uintptr_t sp, union layout layout,
                                               struct stack_trace *stack)
{
    volatile union layout *shared = layout_for(pc, sp);
    uint64_t key = guess_key(pc, sp, layout);
    _Atomic(struct stack_trace *) *entry = &oct_guesses.stacks[key >> (64 - GUESS_BITS)];

    shared->bits[0] = layout.bits[0];
    shared->bits[1] = layout.bits[1];
    if (stack->guess_key != key)
        stack->guess_key = key;
    if (load_relaxed(*entry) != stack)
        atomic_store_explicit(entry, stack, memory_order_release);
}

#endif
