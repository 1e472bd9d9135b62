/* Call stacks off Linux: the system walks them, and they are interned here. A stack is known by its
 * return addresses alone, so a module that takes the place of an unloaded one may get its names. */
#include "os/code.h"
#include "os/options.h"
#include "stack.h"
#include "store.h"
#include "symbols.h"

#include <errno.h>
#include <string.h>

#define MOST_SKIPPED 24 /* Octavo's own frames, below the caller's */

static struct table stacks = {.sparseness = 2}; /* by a hash of their return addresses */
static struct table frames = {.sparseness = 2}; /* by return address */
static _Atomic(struct module *) modules[1024];
static struct stack_trace empty_stack;

struct module *oct_module_numbered(size_t number)
{
    return number < LENGTH_OF(modules) ? atomic_load(&modules[number]) : NULL;
}

static struct module *new_module(const char *path, uintptr_t base, size_t number)
{
    struct module *module = oct_store_alloc(sizeof *module + strlen(path) + 1);

    if (module)
        *module = (struct module){.path = memcpy(module + 1, path, strlen(path) + 1),
                                  .number = (uint16_t)number,
                                  .base = base};
    return module;
}

NO_INLINE static const struct module *module_at(uintptr_t instruction)
{
    char path[PATH_SIZE];
    uintptr_t base;

    if (!oct_os_module_at(instruction, path, sizeof path, &base))
        return NULL;
    for (size_t number = FIRST_MODULE; number < LENGTH_OF(modules); number++) {
        struct module *module = atomic_load(&modules[number]);

        if (!module)
            atomic_compare_exchange_strong(&modules[number], &module,
                                           new_module(path, base, number));
        module = atomic_load(&modules[number]);
        if (!module || (module->base == base && strcmp(module->path, path) == 0))
            return module;
    }
    return NULL;
}

static uint64_t frame_of(uintptr_t address)
{
    const uint64_t *known = address > KEY_BUSY ? table_find(&frames, address) : NULL;

    if (known)
        return *known;

    int saved_errno = errno;
    const struct module *module = module_at(address - 1);
    uint64_t frame = module ? (uint64_t)module->number << FRAME_OFFSET_BITS |
                                  frame_offset(address - 1 - module->base)
                            : frame_offset(address - 1);
    if (address > KEY_BUSY)
        oct_table_add(&frames, address, frame);
    errno = saved_errno;
    return frame;
}

/* Equal 64-bit hashes are taken for equal stacks. */
static struct stack_trace *intern(const uintptr_t *addresses, size_t depth)
{
    uint64_t hash = 0;
    struct stack_trace *stack;

    for (size_t i = 0; i < depth; i++)
        hash = (hash + addresses[i]) * 0x9e3779b97f4a7c15;

    uintptr_t key = (uintptr_t)(hash ^ hash >> 32) | ~(UINTPTR_MAX >> 1);
    for (const uint64_t *known; (known = table_find(&stacks, key));
         key = (key + 1) | ~(UINTPTR_MAX >> 1))
        if ((stack = (struct stack_trace *)(uintptr_t)*known)->hash == hash)
            return stack;
    if (!(stack = oct_store_alloc(sizeof *stack + depth * sizeof *stack->frames)))
        return &empty_stack;
    stack->hash = hash;
    stack->depth = depth;
    for (size_t i = 0; i < depth; i++)
        stack->frames[i] = frame_of(addresses[i]);
    oct_table_add(&stacks, key, (uintptr_t)stack);
    return stack;
}

/* The stack from `skipped` frames above the return address `mark`, or else that address alone. */
static struct stack_trace *stack_above(uintptr_t mark, size_t skipped, size_t depth)
{
    uintptr_t addresses[MOST_SKIPPED + MOST_FRAMES];
    size_t count = 0, first = 0;

    depth = clamp_size(depth, 1, MOST_FRAMES);
    if (depth > 1 || skipped > 0)
        count = oct_os_backtrace(addresses, MOST_SKIPPED + depth);

    /* A fault's own address is not moved past the instruction's start on Windows. */
    while (!OCT_OS_WASM && first < count && mark - addresses[first] > OCT_OS_WINDOWS)
        first++;
    if (first + skipped >= count)
        return intern(&mark, mark > 1 && skipped == 0);
    if (mark > 1)
        addresses[first] = mark;
    first += skipped;
    return intern(addresses + first, min_size(count - first, depth));
}

struct stack_trace *oct_stack_from(uintptr_t pc, uintptr_t sp, uintptr_t fp, uintptr_t caller,
                                   size_t depth)
{
    (void)pc, (void)sp, (void)fp;
    return stack_above(caller, 0, depth);
}

struct stack_trace *oct_stack_interrupted(const void *context, size_t depth)
{
    const struct fault *fault = context;

    return fault->instruction ? stack_above(fault->instruction + 1, 0, depth)
                              : stack_above(fault->trampoline, 1, depth);
}

enum module_state oct_module_state(const struct module *module)
{
    (void)module;
    return MODULE_PRESENT;
}

const char *oct_module_function_at(const struct module *module, uint64_t offset)
{
    return oct_os_function_at(module->path, module->base, offset);
}

void oct_module_close_file(void)
{
}
