/* The walk for every malloc and free. It tries a guess, and then the known rules, with one look-up
 * and one load for each frame. Either yields only a hash: all else is left to the full walk. */
#include "guess.h"

struct guesses oct_guesses;
static _Thread_local struct stack_bounds bounds;

/* How far up a fast walk may read: on a coroutine's stack, to the end of the page. */
ALWAYS_INLINE uintptr_t top_above(uintptr_t sp)
{
    return LIKELY(is_on_own_stack(&bounds, sp)) ? bounds.top
                                                : (sp | (PROBE_SIZE - 1)) + 1 - TOP_SLACK;
}

/* Returns false if the rule has yet to be learnt. */
ALWAYS_INLINE bool find_rule(struct table_array *array, size_t mask, uintptr_t pc, union rule *rule)
{
    const uint64_t *known = LIKELY(pc > KEY_BUSY) ? array_find(array, mask, pc) : NULL;

    if (LIKELY(known))
        rule->bits = *known;
    return known;
}

/* Starts at the first frame, and follows known rules alone. */
READS_STACKS NO_INLINE static struct stack_trace *walk_fast(uintptr_t pc, uintptr_t sp,
                                                            uintptr_t fp, size_t depth)
{
    struct table_array *array = table_array(&oct_stack_tables.rules);
    struct registers at = {pc, sp, fp, 0};
    union layout layout = {.depth = (uint16_t)depth};
    union rule rule = {.kind = RULE_STALE};
    uintptr_t top = top_above(sp), key;
    size_t mask = array ? array->mask : 0, steps = 0;
    uint64_t hash = 0;
    bool is_fixed = true;

    for (;; steps++) {
        if (UNLIKELY(!array || !find_rule(array, mask, at.pc, &rule)))
            return oct_stack_walk(&bounds, pc, sp, fp, pc, depth);
        hash = hash_frame(hash, at.pc, rule);

        const uintptr_t *place = steps + 1 < depth ? step_fast(&at, rule, top) : NULL;
        if (!place)
            break;
        is_fixed &= rule.kind == RULE_FROM_SP;
        layout.places[min_size(steps, GUESSED_DEPTH - 2)] = (uint16_t)((uintptr_t)place - sp);
    }

    bool is_whole = steps + 1 == depth ? rule.kind <= RULE_LAST : rule.kind == RULE_LAST;
    struct stack_trace *stack = LIKELY(is_whole) ? find_stack(hash, &key) : NULL;
    if (UNLIKELY(!stack))
        return oct_stack_walk(&bounds, pc, sp, fp, pc, depth);
    if (is_fixed && steps > 0 && depth <= GUESSED_DEPTH && at.sp - sp < INT16_MAX) {
        for (; steps < GUESSED_DEPTH - 1; steps++)
            layout.places[steps] = layout.places[steps - 1];
        remember_guess(pc, sp, layout, stack);
    }
    return stack;
}

READS_STACKS NO_INLINE static struct stack_trace *
skip_to_caller(uintptr_t pc, uintptr_t sp, uintptr_t fp, uintptr_t caller, size_t depth)
{
    struct table_array *array = table_array(&oct_stack_tables.rules);
    struct registers at = {pc, sp, fp, 0};
    union rule rule;

    for (size_t skipped = 0; at.pc != caller; skipped++)
        if (!array || skipped == MOST_SKIPPED || !find_rule(array, array->mask, at.pc, &rule) ||
            !step_fast(&at, rule, top_above(sp)))
            return oct_stack_walk(&bounds, pc, sp, fp, caller, depth);
    return oct_stack_from(at.pc, at.sp, at.fp, caller, depth);
}

READS_STACKS ALWAYS_INLINE struct stack_trace *stack_of_one(uintptr_t pc)
{
    const uint64_t *known = LIKELY(pc > KEY_BUSY) ? table_find(&oct_stack_tables.rules, pc) : NULL;
    uintptr_t key;
    struct stack_trace *stack = LIKELY(known && (union rule){*known}.kind <= RULE_LAST)
                                    ? find_stack(hash_frame(0, pc, (union rule){*known}), &key)
                                    : NULL;

    return LIKELY(stack) ? stack : oct_stack_walk(&bounds, 0, 0, 0, pc, 1);
}

READS_STACKS struct stack_trace *oct_stack_from(uintptr_t pc, uintptr_t sp, uintptr_t fp,
                                                uintptr_t caller, size_t depth)
{
    if (UNLIKELY(depth <= 1))
        return stack_of_one(caller);
    if (UNLIKELY(pc != caller))
        return skip_to_caller(pc, sp, fp, caller, depth);

    struct stack_trace *stack = guess_stack(pc, sp, top_above(sp), depth);
    return LIKELY(stack) ? stack : walk_fast(pc, sp, fp, depth);
}

struct stack_trace *oct_stack_interrupted(const void *context, size_t depth)
{
    return oct_stack_walk_interrupted(&bounds, context, depth);
}
