/* Red zones and poison around and over padded blocks. */
#include "padded.h"

#include "base/check_hooks.h"
#include "error.h"
#include "guard_page.h"
#include "limit.h"
#include "os/os.h"
#include "slot.h"
#include "tool.h"

#include <string.h>

#define MOST_REAR_RED_ZONE 512

static size_t rear_red_zone(const struct view *view)
{
    size_t room = view->block.capacity - (view->flags & PADDED_PAGED ? oct_os_page_size() : 0);

    return min_size(excess(room, view_front(view) + view->size), MOST_REAR_RED_ZONE);
}

void oct_padded_make_live(struct view *view, size_t size, size_t junk_from, struct origin origin)
{
    view->size = size;
    view->serial = (uint32_t)origin.serial;
    view->history = origin.history;
    view->state = STATE_LIVE;
    if (junk_from < size)
        memset(view->start + junk_from, pattern_byte(origin.serial),
               min_size(size - junk_from, FILL_LIMIT));
    memset(view->start - FRONT_RED_ZONE, pattern_byte(view->serial), FRONT_RED_ZONE);
    memset(view_end(view), pattern_byte(view->serial), rear_red_zone(view));
    oct_view_write(view);
}

void oct_padded_poison(struct view *view)
{
    oct_guard_page_unwatch(view);
    limit_refund(view->block.zone, view->size);
    view->state = STATE_FREED;
    if (view->flags & PADDED_PAGED)
        oct_guard_page_cover(view);
    else
        memset(view->start, pattern_byte(view->serial), min_size(view->size, FILL_LIMIT));
    oct_view_write(view);
    tool_tell(TOOL_FREED, view, 0);
}

static void examine(const struct view *view, char *bytes, size_t size, enum oct_error error,
                    bool repair)
{
    char pattern = (char)pattern_byte(view->serial), *first = bytes;

    if (LIKELY(size == 0 || (*bytes == pattern && memcmp(bytes, bytes + 1, size - 1) == 0)))
        return;
    while (first < bytes + size - 1 && *first == pattern)
        first++;
    defer_bad_write(view->state == STATE_LIVE ? error : OCT_ERROR_USE_AFTER_FREE, view, first, "");
    if (repair)
        memset(bytes, pattern, size);
}

void oct_padded_examine(const struct view *view, bool repair)
{
    if (view->flags & PADDED_WATCHED || (view->flags & PADDED_PAGED && view->state != STATE_LIVE))
        return;
    tool_tell(TOOL_OPEN, view, 0);
    examine(view, view->start - FRONT_RED_ZONE, FRONT_RED_ZONE, OCT_ERROR_UNDERRUN, repair);
    if (view->state != STATE_LIVE)
        examine(view, view->start, min_size(view->size, FILL_LIMIT), OCT_ERROR_OVERRUN, repair);
    examine(view, view_end(view), rear_red_zone(view), OCT_ERROR_OVERRUN, repair);
    tool_tell(TOOL_CLOSE, view, 0);
}

void oct_padded_release(struct view *view)
{
    if (view->flags & PADDED_PAGED)
        oct_guard_page_remove(view);
    view->state = STATE_RELEASED;
    tool_tell(TOOL_OPEN, view, 0);
    oct_view_write(view);
}
