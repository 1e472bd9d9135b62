/* The full walk, which learns rules, asks the loader about modules, and interns new stacks. */
#include "walk.h"

#include "cfi.h"
#include "os/os.h"

struct walk {
    struct registers at;
    struct stack_bounds *bounds;
    size_t confirmed;   /* modules that are known to be in place, by bit_for */
    uintptr_t readable; /* a page of another stack that has been probed */
    uint64_t rule;      /* of at.pc, whose module is in place; gcc would split a union */
};

ALWAYS_INLINE union rule rule_of(const struct walk *walk)
{
    return (union rule){walk->rule};
}

/* The checker's rules stay in the cache, so it wants few probes; the profiler's do not. */
struct stack_tables oct_stack_tables = {.rules.sparseness = OCT_CHECKING ? 4 : 2,
                                        .stacks.sparseness = 2};
static struct stack_trace empty_stack;
static atomic_size_t permanent_modules; /* what every walk starts with as confirmed */

static void forget_module(struct module *module)
{
    struct table_array *array = table_array(&oct_stack_tables.rules);

    atomic_store(&module->loaded, 0);
    atomic_fetch_add(&oct_stack_tables.unloads, 1);
    for (size_t i = 0; array && i <= array->mask; i++)
        if (atomic_load(&array->entries[i].key) > KEY_BUSY &&
            (union rule){array->entries[i].value}.module == module->number)
            array->entries[i].value = (union rule){.kind = RULE_STALE}.bits;
}

/* dlclose frees its record of a module after unmapping it, and so brings the walk here. */
static void forget_unloaded_modules(void)
{
    struct module *module;

    for (size_t number = FIRST_MODULE; (module = oct_module_numbered(number)); number++)
        if (load_relaxed(module->loaded) && !oct_module_is_in_place(module))
            forget_module(module);
}

static union rule simplify(const struct unwind_row *row)
{
    int32_t size = row->cfa.offset, return_at = row->return_address.offset;
    int32_t fp_depth = row->saved_fp.base == BASE_CFA ? -row->saved_fp.offset : 0;
    int32_t return_words = (return_at + fp_depth) / (int32_t)WORD;

    if (row->return_address.base == BASE_UNKNOWN || row->cfa.base == BASE_UNKNOWN)
        return (union rule){.kind = RULE_LAST};
    if (row->is_signal || row->cfa.indirect || row->return_address.base != BASE_CFA ||
        (row->saved_fp.base != BASE_UNCHANGED && fp_depth <= 0) || size <= CFA_ABOVE_SP ||
        size > UINT16_MAX || fp_depth > size || -return_at > size || return_at >= TOP_SLACK / 2 ||
        (int8_t)return_words * (int32_t)WORD != return_at + fp_depth ||
        (CALLS_PUSH && return_at != -(int32_t)WORD))
        return (union rule){.kind = RULE_COMPLEX};
    return (union rule){.cfa_offset = (uint16_t)size,
                        .fp_depth = (uint16_t)fp_depth,
                        .return_words = (int8_t)return_words,
                        .kind = row->cfa.base == BASE_FP ? RULE_FROM_FP : RULE_FROM_SP};
}

/* The loader's rules are all complex, so that the fast walk need not test for it. */
static union rule learn_rule(struct module *module, uintptr_t pc)
{
    struct unwind_row row;
    union rule rule = {.kind = RULE_LAST};

    if (module->is_loader)
        rule.kind = RULE_COMPLEX;
    else if (oct_cfi_find(module->placement.frame_index, pc - 1, &row))
        rule = simplify(&row);
    rule.module = module->number;
    store_relaxed(module->loaded, 1);
    return rule;
}

static size_t bit_for(size_t module_number)
{
    return module_number < 8 * WORD ? (size_t)1 << module_number : 0;
}

static struct module *module_of(const struct walk *walk)
{
    return oct_module_numbered(rule_of(walk).module);
}

/* Sets the walk's rule for its pc. */
static void identify_frame(struct walk *walk)
{
    uintptr_t pc = walk->at.pc;
    uint64_t *known = pc > KEY_BUSY ? table_find(&oct_stack_tables.rules, pc) : NULL;
    union rule rule = {known ? *known : 0};
    struct module *module = module_of(walk);

    if (!module || !placement_holds(&module->placement, pc - 1))
        module = oct_module_at(pc - 1, oct_module_numbered(rule.module));
    if (!module) {
        walk->rule = (union rule){.kind = RULE_LAST}.bits;
        return;
    }
    if (rule.module != module->number) {
        rule = learn_rule(module, pc);
        if (known)
            *known = rule.bits;
        else
            oct_table_add(&oct_stack_tables.rules, pc, rule.bits);
    }
    walk->rule = rule.bits;
    walk->confirmed |= bit_for(module->number);
    if (module->is_permanent && bit_for(module->number) & ~load_relaxed(permanent_modules))
        atomic_fetch_or(&permanent_modules, bit_for(module->number));
}

/* A frame on the thread's stack reads nothing outside it. On any other, each page is probed. */
READS_STACKS static bool read_word(struct walk *walk, uintptr_t address, uintptr_t *word)
{
    uintptr_t page = round_down(address, PROBE_SIZE);

    if (!address || address % _Alignof(uintptr_t) != 0 || address + WORD - page > PROBE_SIZE)
        return false;
    if (!is_on_own_stack(walk->bounds, address)) {
        if (is_on_own_stack(walk->bounds, walk->at.sp) || page == 0 ||
            (page != walk->readable && !oct_os_is_readable((const void *)page)))
            return false;
        walk->readable = page;
    }
    *word = *(const uintptr_t *)address;
    return true;
}

static uintptr_t address_of(const struct walk *walk, struct location location, uintptr_t cfa)
{
    const uintptr_t bases[] = {[BASE_CFA] = cfa, [BASE_SP] = walk->at.sp, [BASE_FP] = walk->at.fp};

    return bases[location.base] ? bases[location.base] + (uintptr_t)(intptr_t)location.offset : 0;
}

static struct unwind_row expand(union rule rule)
{
    return (struct unwind_row){
        .cfa = {rule.cfa_offset, rule.kind == RULE_FROM_FP ? BASE_FP : BASE_SP, false},
        .saved_fp = {-rule.fp_depth, rule.fp_depth ? BASE_CFA : BASE_UNCHANGED, false},
        .return_address = {rule.return_words * (int32_t)WORD - rule.fp_depth, BASE_CFA, false}};
}

static bool step_by_row(struct walk *walk)
{
    struct unwind_row row = expand(rule_of(walk));
    struct registers next = {.pc = walk->at.link, .fp = walk->at.fp};

    if (rule_of(walk).kind == RULE_LAST ||
        (rule_of(walk).kind == RULE_COMPLEX &&
         !oct_cfi_find(module_of(walk)->placement.frame_index, walk->at.pc - 1, &row)))
        return false;

    uintptr_t cfa = address_of(walk, row.cfa, 0);
    if (row.cfa.indirect && !read_word(walk, cfa, &cfa))
        return false;
    next.sp = cfa - CFA_ABOVE_SP;
    if (!row.is_signal && next.sp < walk->at.sp + (walk->at.link ? 0 : 1))
        return false;
    if (row.return_address.base != BASE_UNCHANGED &&
        !read_word(walk, address_of(walk, row.return_address, cfa), &next.pc))
        return false;
    if (row.saved_fp.base != BASE_UNCHANGED &&
        !read_word(walk, address_of(walk, row.saved_fp, cfa), &next.fp))
        next.fp = 0;
    if (next.pc == 0)
        return false;
    /* An interrupted instruction is made to look like a call, by an address just past its start. */
    next.pc = (next.pc & CODE_MASK) + row.is_signal;
    walk->at = next;
    return true;
}

/* Moves by the full row, unless the walk has moved already, and identifies the new frame. */
NO_INLINE static bool finish_step(struct walk *walk, bool has_moved)
{
    if (!has_moved && !step_by_row(walk))
        return false;
    identify_frame(walk);
    return walk->at.pc != 0;
}

/* Moves to the calling frame, or returns false. */
READS_STACKS ALWAYS_INLINE bool step(struct walk *walk)
{
    bool has_moved = is_on_own_stack(walk->bounds, walk->at.sp) &&
                     step_fast(&walk->at, rule_of(walk), walk->bounds->top);
    const uint64_t *known = LIKELY(has_moved && walk->at.pc > KEY_BUSY)
                                ? table_find(&oct_stack_tables.rules, walk->at.pc)
                                : NULL;
    union rule rule = {known ? *known : 0};

    if (LIKELY(walk->confirmed & bit_for(rule.module))) {
        walk->rule = rule.bits;
        return true;
    }

    /* Only a copy's address escapes, so that the walk stays in registers. */
    struct walk copy = *walk;
    bool goes_on = finish_step(&copy, has_moved);
    *walk = copy;
    return goes_on;
}

static uint64_t frame_of(uint16_t module_number, uintptr_t pc)
{
    const struct module *module = oct_module_numbered(module_number);

    return (uint64_t)module_number << FRAME_OFFSET_BITS |
           frame_offset(pc - 1 - (module ? module->base : 0));
}

/* Returns the number of frames, and stores them unless `frames` is NULL. */
READS_STACKS ALWAYS_INLINE size_t walk_frames(struct walk walk, size_t depth, uint64_t *hash,
                                              uint64_t *frames)
{
    size_t count = 0;
    uint64_t sum = 0;

    do {
        sum = hash_frame(sum, walk.at.pc, rule_of(&walk));
        if (frames)
            frames[count] = frame_of(rule_of(&walk).module, walk.at.pc);
    } while (++count < depth && step(&walk));
    *hash = sum;
    return count;
}

/* A new stack is walked twice, which spares the caller's stack a buffer. */
READS_STACKS static struct stack_trace *intern(const struct walk *walk, size_t depth)
{
    uint64_t hash;
    uintptr_t key;

    depth = walk_frames(*walk, clamp_size(depth, 1, MOST_FRAMES), &hash, NULL);

    struct stack_trace *stack = find_stack(hash, &key);
    if (stack)
        return stack;
    stack = oct_store_alloc(sizeof *stack + depth * sizeof *stack->frames);
    if (!stack)
        return &empty_stack;
    stack->depth = walk_frames(*walk, depth, &stack->hash, stack->frames);
    oct_table_add(&oct_stack_tables.stacks, key, (uintptr_t)stack);
    return stack;
}

/* `own` is Octavo's module. In a static program its frames cannot be told from the caller's. */
static bool is_first_frame(const struct walk *walk, uintptr_t caller, const struct module *own)
{
    if (caller)
        return walk->at.pc == caller;
    return !own || own->is_program || rule_of(walk).module != own->number;
}

READS_STACKS struct stack_trace *oct_stack_walk(struct stack_bounds *bounds, uintptr_t pc,
                                                uintptr_t sp, uintptr_t fp, uintptr_t caller,
                                                size_t depth)
{
    struct walk walk = {.at = {depth > 1 ? pc : caller, sp, fp, 0},
                        .bounds = bounds,
                        .confirmed = load_relaxed(permanent_modules),
                        .readable = round_down(sp, PROBE_SIZE)};

    if (depth > 1)
        oct_stack_bounds_reach(bounds, sp);
    identify_frame(&walk);

    const struct module *own = module_of(&walk);
    for (size_t skipped = 0; !is_first_frame(&walk, caller, own); skipped++)
        if (skipped == MOST_SKIPPED || !step(&walk))
            return oct_stack_walk(bounds, 0, 0, 0, caller, 1);
    if (module_of(&walk) && module_of(&walk)->is_loader)
        forget_unloaded_modules();
    return intern(&walk, depth);
}

NO_INLINE struct stack_trace *oct_stack_sample(struct stack_bounds *bounds, const void *caller,
                                               size_t depth)
{
    return oct_stack_walk(bounds, CALLERS_REGISTERS, (uintptr_t)caller, depth);
}

struct stack_trace *oct_stack_walk_interrupted(struct stack_bounds *bounds, const void *context,
                                               size_t depth)
{
    struct walk walk = {.at = INTERRUPTED(((const ucontext_t *)context)->uc_mcontext),
                        .bounds = bounds};

    if (walk.at.sp == 0)
        return &empty_stack;
    oct_stack_bounds_reach(bounds, walk.at.sp);
    walk.at.pc++;
    identify_frame(&walk);
    /* A call through a bad pointer has left only its return address. */
    if (!module_of(&walk) && (CALLS_PUSH ? read_word(&walk, walk.at.sp, &walk.at.link) : true) &&
        oct_module_at(walk.at.link - 1, NULL)) {
        walk.at = (struct registers){walk.at.link, walk.at.sp + CALLS_PUSH * WORD, walk.at.fp, 0};
        identify_frame(&walk);
    }
    return intern(&walk, depth);
}
