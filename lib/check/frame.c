/* Guards and poison around and over frames. */
#include "frame.h"

#include "base/check_hooks.h"
#include "fault.h"
#include "os/os.h"
#include "pages.h"
#include "slot.h"

#include <string.h>

#define MOST_REAR_GUARD 512

static size_t rear_guard(const struct view *view)
{
    size_t room = view->block.capacity - (view->flags & FRAME_PAGED ? oct_os_page_size() : 0);

    return min_size(excess(room, view_front(view) + view->size), MOST_REAR_GUARD);
}

void oct_frame_dress(struct view *view, size_t size, size_t junk_from, struct birth birth)
{
    view->size = size;
    view->serial = (uint32_t)birth.serial;
    view->history = birth.history;
    view->state = STATE_LIVE;
    if (junk_from < size)
        memset(view->start + junk_from, pattern_byte(birth.serial),
               min_size(size - junk_from, FILL_LIMIT));
    memset(view->start - FRONT_GUARD, pattern_byte(view->serial), FRONT_GUARD);
    memset(view_end(view), pattern_byte(view->serial), rear_guard(view));
    oct_view_write(view);
}

void oct_frame_retire(struct view *view)
{
    oct_pages_unwatch(view);
    view->state = STATE_FREED;
    oct_view_write(view);
    if (view->flags & FRAME_PAGED)
        oct_pages_take_away(view);
    else
        memset(view->start, pattern_byte(view->serial), min_size(view->size, FILL_LIMIT));
}

static void examine(const struct view *view, char *bytes, size_t size, enum oct_error error,
                    bool mend)
{
    char pattern = (char)pattern_byte(view->serial), *first = bytes;

    if (LIKELY(size == 0 || (*bytes == pattern && memcmp(bytes, bytes + 1, size - 1) == 0)))
        return;
    while (first < bytes + size - 1 && *first == pattern)
        first++;
    note_write(view->state == STATE_LIVE ? error : OCT_ERROR_USE_AFTER_FREE, view, first, "");
    if (mend)
        memset(bytes, pattern, size);
}

void oct_frame_examine(const struct view *view, bool mend)
{
    if (view->flags & FRAME_WATCHED || (view->flags & FRAME_PAGED && view->state != STATE_LIVE))
        return;
    examine(view, view->start - FRONT_GUARD, FRONT_GUARD, OCT_ERROR_UNDERRUN, mend);
    if (view->state != STATE_LIVE)
        examine(view, view->start, min_size(view->size, FILL_LIMIT), OCT_ERROR_OVERRUN, mend);
    examine(view, view_end(view), rear_guard(view), OCT_ERROR_OVERRUN, mend);
}

void oct_frame_release(struct view *view)
{
    if (view->flags & FRAME_PAGED)
        oct_pages_restore(view);
    view->state = STATE_RELEASED;
    oct_view_write(view);
}

void oct_checked_block_poured(struct span *from, size_t from_index, struct span *to,
                              size_t to_index)
{
    struct entry *source = (struct entry *)from->checks + from_index;

    if (from->checks && oct_view_provide(to)) {
        memcpy((struct entry *)to->checks + to_index, source, sizeof *source);
        store_relaxed(source->stamp.bits, 0);
    }
}
