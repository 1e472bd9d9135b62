/* Every program and shared library that a stack has passed through. A module's record outlasts
 * dlclose, and the same file loaded at the same place again has the same record. */
#ifndef OCT_STACK_MODULE_H
#define OCT_STACK_MODULE_H

#include "base/base.h"

/* Room for "sum-" or up to 32 bytes in hexadecimal, and a terminator. */
#define BUILD_ID_SIZE 65

#define NO_MODULE    0 /* the number for code that the loader does not know, such as a JIT's */
#define FIRST_MODULE 1
#define MOST_MODULES 16384

/* What the loader says of an address. */
struct placement {
    uintptr_t start, end; /* the whole module, or one segment of it */
    const uint8_t *frame_index;
};

static inline bool placement_holds(const struct placement *placement, uintptr_t address)
{
    return address - placement->start < placement->end - placement->start;
}

struct module {
    const char *path; /* absolute, if /proc could tell */
    char build_id[BUILD_ID_SIZE];
    uint16_t number;
    bool is_program, is_loader;
    bool is_permanent; /* the program, Octavo or libc */
    atomic_uint loaded;
    uintptr_t base; /* what was added to the file's addresses */
    struct placement placement;
    /* The loader's name for it and its build id, which tell it from another in the same place. */
    const char *name, *note;
    size_t note_size;
};

/* Modules are numbered from FIRST_MODULE, with no gaps. Any other number gives NULL. */
struct module *oct_module_numbered(size_t number);

/* The module that holds an instruction which this thread is to return to, or NULL. `guess` may be
 * NULL, and is tried first. */
struct module *oct_module_at(uintptr_t instruction, struct module *guess);

/* Whether the loader still has something of the module's shape in its place. Reads none of it. */
bool oct_module_is_in_place(const struct module *module);

#endif
