/* Whole segments of the default zone, as the engine opens and ends them. */
#ifndef OCT_CHECK_SHEET_H
#define OCT_CHECK_SHEET_H

#include "page/span.h"

/* Notes any damage in a segment of slots. With `mend` it is not found again. */
void oct_sheet_examine(const struct span *segment, bool mend);

#endif
