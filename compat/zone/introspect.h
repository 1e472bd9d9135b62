/* The `introspect` member of every handle. */
#ifndef INTROSPECT_H
#define INTROSPECT_H

#include <malloc/malloc.h>

extern __attribute__((visibility("hidden"))) malloc_introspection_t oct_introspection;

#endif
