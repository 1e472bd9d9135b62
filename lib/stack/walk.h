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

/* The full walk, from these registers or from a signal's; see stack.h. */
struct stack_trace *oct_stack_walk(struct stack_bounds *bounds, uintptr_t pc, uintptr_t sp,
                                   uintptr_t fp, uintptr_t caller, size_t depth);
struct stack_trace *oct_stack_walk_interrupted(struct stack_bounds *bounds, const void *context,
                                               size_t depth);

#endif
