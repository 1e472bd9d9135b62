/* What the shared library's stand-ins for libc's calls and C++'s operators share. A static link has
 * none of them. */
#ifndef OCT_CHECK_INTERPOSE_H
#define OCT_CHECK_INTERPOSE_H

#include "base/base.h"

/* Whether the loader binds the program's calls of `name` to this library. For start-up only. */
bool oct_interpose_owns(const char *name);

/* Finds libc's definitions and rebinds the operators. It does all the library's asking of the
 * loader, which later could wait for the loader's lock or free the text of dlerror. It is absent
 * from a static link. */
INTERNAL __attribute__((weak)) void oct_interpose_start(void);

/* See operators.c. */
void oct_operators_start(void);

#endif
