/* The heap check: whether Octavo's records agree with one another. Each call locks for itself,
 * prints what is wrong, and returns the number of faults. */
#ifndef OCT_VERIFY_H
#define OCT_VERIFY_H

#include "base/base.h"

int oct_verify_heap(void);

/* Not the default zone. */
int oct_verify_zone(oct_zone *zone);

#endif
