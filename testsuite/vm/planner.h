/* Turns instructions on names into calls on blocks and zones. What a name stands for never depends
 * on the allocator (a refused block keeps its name), so the planner can run ahead of the calls. */
#ifndef PLANNER_H
#define PLANNER_H

#include "language.h"

/* Takes any instruction but the machine's own. */
void plan(const struct instruction *instruction);

/* Looking up a name costs two cache misses, one after the other. These start them early. */
void prefetch_bucket(const struct instruction *instruction);
void prefetch_block(const struct instruction *instruction);

/* Frees every block and destroys every zone. */
void plan_clearance(void);

#endif
