/* The mac_scramble option. All of these need the lock. */
#ifndef OCTM_SCRAMBLE_H
#define OCTM_SCRAMBLE_H

#include "master.h"

/* Move one handle, or all in every heap but `exempt`, if unlocked and there is room for a copy. */
void octm_scramble_handle(struct handle handle);
void octm_scramble(const struct master *exempt);

/* Frees the places that scrambling has left. Until then the engine takes them for live blocks, so
 * this comes before any compaction, walk or search for room. */
void octm_free_retired(struct heap *heap);

#endif
