/* The bytes of frames: guards, junk and poison. The caller holds the lock of the frame's span. */
#ifndef OCT_CHECK_FRAME_H
#define OCT_CHECK_FRAME_H

#include "view.h"

#define FILL_LIMIT (4 * KIB) /* the most junk or poison that one call writes */

/* Writes the guards, whose pattern goes by the serial number. */
void oct_frame_guard(const struct view *view);

/* Marks the frame freed, and writes poison over it or takes its pages away. */
void oct_frame_retire(struct view *view);

/* Notes any damage to the guards, or to a freed frame's poison. With `mend` it is not found again.
 */
void oct_frame_examine(const struct view *view, bool mend);

/* Makes a frame ordinary memory again, for the engine to take back. */
void oct_frame_release(struct view *view);

#endif
