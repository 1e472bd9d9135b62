/* Sorting in place, since qsort allocates. */
#ifndef OCT_CHECK_SORT_H
#define OCT_CHECK_SORT_H

#include "base/base.h"

typedef bool sort_order(const void *earlier, const void *later);

/* An item is a structure that holds a pointer. */
void oct_sort(void *items, size_t count, size_t size, sort_order *precedes);

#endif
