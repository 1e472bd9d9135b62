/* Showing blocks to valgrind's memcheck and to AddressSanitizer, which see only malloc's by
 * themselves. Under either, every block is a padded one, and the tool is told that its red zones,
 * and all of it once it is freed, are out of bounds. A paged block needs no such help, and one in a
 * buffer gets none, since the buffer may vanish unannounced. */
#ifndef OCT_CHECK_TOOL_H
#define OCT_CHECK_TOOL_H

#include "view.h"

extern INTERNAL bool oct_has_tool;

void oct_tool_detect(void);

/* valgrind prints call stacks of its own, and would take our walks for errors. */
bool oct_tool_walks_stacks(void);

enum tool_event {
    TOOL_OPEN,  /* Octavo is about to touch what is out of bounds */
    TOOL_CLOSE, /* and has done so */
    TOOL_ALLOCATED,
    TOOL_RESIZED,
    TOOL_FREED
};

/* `detail` is the bytes of a new block that count as written, or a resized block's old size. */
void oct_tool_tell(enum tool_event event, const struct view *view, size_t detail);

static inline void tool_tell(enum tool_event event, const struct view *view, size_t detail)
{
    if (UNLIKELY(oct_has_tool))
        oct_tool_tell(event, view, detail);
}

/* Opens or closes all the blocks of a locked zone. */
void oct_tool_tell_zone(enum tool_event event, oct_zone *zone);

#endif
