/* The bytes of padded blocks: red zones, junk and poison. The caller holds the lock of the padded
 * block's span. */
#ifndef OCT_CHECK_PADDED_H
#define OCT_CHECK_PADDED_H

#include "serial.h"
#include "view.h"

#define FILL_LIMIT (4 * KIB) /* the most junk or poison that one call writes */

/* Makes a padded block live, with red zones, and with junk from `junk_from` on. Its pattern goes by
 * its serial number. */
void oct_padded_make_live(struct view *view, size_t size, size_t junk_from, struct origin origin);

/* Marks the padded block freed, and writes poison over it or takes its pages away. */
void oct_padded_poison(struct view *view);

/* Defers an error for any damage to the red zones, or to a freed padded block's poison. With
 * `repair` it is not found again.
 */
void oct_padded_examine(const struct view *view, bool repair);

/* Makes a padded block ordinary memory again, for the engine to take back. */
void oct_padded_release(struct view *view);

#endif
