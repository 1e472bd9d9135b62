/* What the two walks share. A return address nearly always has a fixed distance to the next one.
 * That rule is read from .eh_frame once, and kept in a table. */
#ifndef OCT_STACK_WALK_H
#define OCT_STACK_WALK_H

#include "stack.h"
#include "store.h"

#define WORD         sizeof(uintptr_t)
#define MOST_SKIPPED 48 /* Octavo's own frames, below the caller's */

enum rule_kind {
    RULE_FROM_SP,
    RULE_FROM_FP,
    RULE_LAST,    /* the walk ends at this frame */
    RULE_COMPLEX, /* the full walk reads .eh_frame each time */
    RULE_STALE    /* its module has been unloaded */
};

/* CFA = sp or fp + cfa_offset. Both saved words lie between that register and CFA + TOP_SLACK. */
union rule {
    uint64_t bits;
    struct {
        uint16_t cfa_offset;
        uint16_t fp_depth;   /* the caller's fp is this far below the CFA; 0 if it is unchanged */
        int8_t return_words; /* from CFA - fp_depth to the return address */
        uint8_t kind;
        uint16_t module;
    };
};

struct stack_tables {
    struct table rules;  /* by return address */
    struct table stacks; /* by key_of(hash) */
    atomic_size_t unloads;
};

extern INTERNAL struct stack_tables oct_stack_tables;

/* The rule holds the module's number, so another module at the same address hashes differently. */
ALWAYS_INLINE uint64_t hash_frame(uint64_t hash, uintptr_t pc, union rule rule)
{
    return (hash + pc + rule.bits) * 0x9e3779b97f4a7c15;
}

ALWAYS_INLINE uintptr_t key_of(uint64_t hash)
{
    return (uintptr_t)(hash ^ hash >> 32) | (uintptr_t)1 << (8 * WORD - 1);
}

/* Equal 64-bit hashes are taken for equal stacks. A 32-bit key is too short for that. */
ALWAYS_INLINE struct stack_trace *find_stack(uint64_t hash, uintptr_t *key)
{
    for (*key = key_of(hash);; *key = key_of(*key + 1)) {
        const uint64_t *value = table_find(&oct_stack_tables.stacks, *key);
        struct stack_trace *stack = value ? (struct stack_trace *)(uintptr_t)*value : NULL;

        if (WORD == 8 || !stack || stack->hash == hash)
            return stack;
    }
}

/* Moves to the calling frame, and returns where its pc was; NULL unless the frame is below `top`.
 */
READS_STACKS ALWAYS_INLINE const uintptr_t *step_fast(struct registers *at, union rule rule,
                                                      uintptr_t top)
{
    uintptr_t base = at->sp;

    if (UNLIKELY(rule.kind != RULE_FROM_SP)) {
        base = at->fp;
        if (rule.kind != RULE_FROM_FP || base < at->sp || base > top ||
            base % _Alignof(uintptr_t) != 0)
            return NULL;
    }

    uintptr_t cfa = base + rule.cfa_offset;
    if (UNLIKELY(cfa > top))
        return NULL;

    const uintptr_t *saved = (const uintptr_t *)(cfa - rule.fp_depth);
    const uintptr_t *place = CALLS_PUSH ? (const uintptr_t *)cfa - 1 : saved + rule.return_words;
    uintptr_t saved_fp = *saved;
    __asm__("" : "+r"(saved_fp)); /* keeps the choice below from becoming a branch */
    *at = (struct registers){*place & CODE_MASK, cfa - CFA_ABOVE_SP,
                             rule.fp_depth ? saved_fp : at->fp, 0};
    return place;
}

/* The full walk, from these registers or from a signal's; see stack.h. */
struct stack_trace *oct_stack_walk(struct stack_bounds *bounds, uintptr_t pc, uintptr_t sp,
                                   uintptr_t fp, uintptr_t caller, size_t depth);
struct stack_trace *oct_stack_walk_interrupted(struct stack_bounds *bounds, const void *context,
                                               size_t depth);

#endif
