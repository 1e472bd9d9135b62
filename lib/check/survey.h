/* Going over all the blocks of a zone or, with none, of the whole heap. */
#ifndef OCT_CHECK_SURVEY_H
#define OCT_CHECK_SURVEY_H

#include "view.h"

/* Visits live and freed blocks, with the locks held. */
void oct_survey_each(oct_zone *zone, view_visitor *visit, void *context);

/* Notes all damage to guards and poison. With `mend` it is not found again. */
void oct_survey_examine(oct_zone *zone, bool mend);

#endif
