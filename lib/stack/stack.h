/* Call stacks, for programs with or without frame pointers. On Linux nothing here takes a lock or
 * calls malloc, so it serves under any lock and in signal handlers. */
#ifndef OCT_STACK_STACK_H
#define OCT_STACK_STACK_H

#include "module.h"
#include "os/stack_bounds.h"

/* Linux has a walk of our own. Elsewhere the system's serves: see plain_walk.c. */
#if OCT_OS_LINUX
#include "cpu.h"
#include "elf_file.h"
#else
#define CALLERS_REGISTERS 0, 0, 0
#endif

#define MOST_FRAMES       128
#define FRAME_OFFSET_BITS 48

/* Stacks are interned and last for ever. Equal ones have one address, but for a rare second copy
 * when threads meet a new one at once. */
struct stack_trace {
    uint64_t hash, guess_key;
    size_t depth;
    struct site *sites; /* the profiler's, under its lock */
    uint64_t frames[];  /* innermost first */
};

/* The module that held the frame when the stack was taken, or NULL. */
static inline const struct module *frame_module(uint64_t frame)
{
    return oct_module_numbered((size_t)(frame >> FRAME_OFFSET_BITS));
}

/* An address within the call instruction, as the module's file counts; absolute with no module. */
static inline uint64_t frame_offset(uint64_t frame)
{
    return frame & (((uint64_t)1 << FRAME_OFFSET_BITS) - 1);
}

/* Up to `depth` frames, starting with the one that the return address `caller` lies in; `caller`
 * alone if no frame does. It is quickest in the function that returns to `caller`. Never NULL: with
 * no memory left, the stack is empty.
 *
 * It learns of dlclose from the loader's own calls, so it must see every malloc and free. */
#define STACK_OF(caller, depth) oct_stack_from(CALLERS_REGISTERS, (uintptr_t)(caller), depth)

struct stack_trace *oct_stack_from(uintptr_t pc, uintptr_t sp, uintptr_t fp, uintptr_t caller,
                                   size_t depth);

/* The same for occasional use: it asks the loader about each module on the way. With no `caller`,
 * it starts at the first frame outside Octavo's shared library. It alone is in the fast library,
 * and the caller keeps the thread's `bounds` for it. */
struct stack_trace *oct_stack_sample(struct stack_bounds *bounds, const void *caller, size_t depth);

/* The stack at an instruction that has faulted. `context` is the signal handler's third argument on
 * Linux, and a struct fault elsewhere. */
struct stack_trace *oct_stack_interrupted(const void *context, size_t depth);

#endif
