/* A trace's threads interleave call by call, and passing a turn takes a hundred times as long as
 * a call. Their order was only one of many that the program could have had, so another will do. */
#ifndef SCHEDULE_H
#define SCHEDULE_H

#include "executor.h"

enum {
    LONGEST_SCHEDULE = 4096
};

/* Copies `calls` to `gathered` with each thread's calls in long stretches. The calls of one thread
 * keep their order, and so do those on one block. */
void gather_turns(const struct call *calls, size_t count, struct call *gathered);

#endif
