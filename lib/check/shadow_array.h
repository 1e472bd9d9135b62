/* Whole segments of the default zone, as the engine opens and ends them. */
#ifndef OCT_CHECK_SHADOW_ARRAY_H
#define OCT_CHECK_SHADOW_ARRAY_H

#include "page/span.h"

/* Defers an error for any damage in a segment of slots. With `repair` it is not found again. */
void oct_shadow_array_examine(const struct span *segment, bool repair);

#endif
