/* The bytes of frames: guards, junk and poison. The caller holds the lock of the frame's span. */
#ifndef OCT_CHECK_FRAME_H
#define OCT_CHECK_FRAME_H

#include "serial.h"
#include "view.h"

#define FILL_LIMIT (4 * KIB) /* the most junk or poison that one call writes */

/* Makes a frame live, with guards, and with junk from `junk_from` on. Its pattern goes by its
 * serial number. */
void oct_frame_dress(struct view *view, size_t size, size_t junk_from, struct birth birth);

/* Marks the frame freed, and writes poison over it or takes its pages away. */
void oct_frame_retire(struct view *view);

/* Notes any damage to the guards, or to a freed frame's poison. With `mend` it is not found again.
 */
void oct_frame_examine(const struct view *view, bool mend);

/* Makes a frame ordinary memory again, for the engine to take back. */
void oct_frame_release(struct view *view);

#endif
