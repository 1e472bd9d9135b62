/* What the checking build asks of the system about the program's code: faults, call stacks and
 * names. Linux needs only the helper of these, as lib/stack and check/signals.c do the rest. */
#ifndef OCT_CODE_H
#define OCT_CODE_H

#include "base/base.h"

/* ---- Faults ---- */

struct fault {
    const char *name;    /* such as "SIGSEGV" */
    const void *address; /* NULL only if the processor gave none */
    const uintptr_t *registers, *stack;
    size_t register_count;
    /* The instruction, if that is known. Else the address that the handler returns to, which comes
     * just before it in a backtrace. */
    uintptr_t instruction, trampoline;
};

/* Is asked about a fault before the program's handlers, and returns true to run the instruction
 * again. It is told once more, as a `last_chance`, if the fault is about to end the process. */
typedef bool fault_handler(const struct fault *fault, bool is_last_chance);

/* Unless it is to be `first`, a handler of the program's is left alone. */
void oct_os_catch_faults(fault_handler *handler, bool first);

/* ---- Call stacks ---- */

/* Stores this thread's return addresses, innermost first, and returns their number. */
size_t oct_os_backtrace(uintptr_t *addresses, size_t room);

/* Finds the module that holds an instruction: its file, with / between the parts, and what was
 * added to that file's addresses. */
bool oct_os_module_at(uintptr_t instruction, char *path, size_t room, uintptr_t *base);

/* The name of the function at `offset` in that module, until the next call; or NULL. */
const char *oct_os_function_at(const char *path, uintptr_t base, uint64_t offset);

/* ---- addr2line ---- */

struct helper_process {
    intptr_t id; /* 0 if there is none */
    intptr_t input, output;
};

/* Starts binutils' or LLVM's with -C -a -f -i, if there is one on the PATH. */
void oct_os_helper_start(struct helper_process *helper, const char *path);
void oct_os_helper_write(const struct helper_process *helper, const char *text, size_t length);
/* Returns 0 once the helper has gone. */
size_t oct_os_helper_read(const struct helper_process *helper, char *text, size_t room);
/* Takes one that is not running too. */
void oct_os_helper_stop(struct helper_process *helper);

#endif
