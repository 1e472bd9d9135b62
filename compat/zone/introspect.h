/* The `introspect` member of every handle. */
#ifndef INTROSPECT_H
#define INTROSPECT_H

#include <malloc/malloc.h>

#pragma GCC visibility push(hidden)
extern malloc_introspection_t oct_introspection;
#pragma GCC visibility pop

#endif
