/* Where a search for pointers starts: the registers, and every writable mapping that is not ours.
 * The caller has frozen the heap. */
#ifndef OCT_CHECK_ROOTS_H
#define OCT_CHECK_ROOTS_H

#include "scratch.h"

/* Visits copies of the roots, piece by piece, leaving out `count` scratches and this thread's stack
 * below `stack_top`. Returns false if the mappings cannot be read. */
typedef void root_visitor(const char *bytes, size_t size, void *context);
bool oct_roots_each(const struct scratch *scratches, size_t count, const void *stack_top,
                    root_visitor *visit, void *context);

#endif
