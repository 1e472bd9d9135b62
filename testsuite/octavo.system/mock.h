/* A kernel that refuses memory requests to order, and passes on the others. It traps the calls
 * where the os layer makes them itself, and elsewhere stands in for libc's syscall(). */
#ifndef MOCK_H
#define MOCK_H

#include "test.h"

struct mock {
    /* Refuses those with numbers from `first_refused` to `last_refused`, */
    size_t first_refused, last_refused;
    /* all of this system call, */
    long missing_call;
    /* and mappings above this size, unless it is 0. */
    size_t largest_mapping;

    size_t requests, refusals;
    /* The low bits of each address and length that was purged, advised or protected. */
    uintptr_t range_bits;
};

extern struct mock mock;

/* Call first in each case. */
void mock_start(void);

#endif
