/* The slow side of checking an access. */
#include "access.h"

#include "error.h"
#include "os/options.h"
#include "print.h"
#include "slot.h"

#include <errno.h>

static size_t room_in(const struct view *view, const void *address)
{
    if (view->state == STATE_UNUSED)
        return SIZE_MAX;
    return view->state == STATE_LIVE ? excess(view->size, distance(view->start, address)) : 0;
}

size_t oct_access_room_slow(const void *address)
{
    struct view view;

    if (!oct_view_lock_free(address, &view))
        return SIZE_MAX;
    if (kind_at(view.block.start) == KIND_LARGE)
        store_relaxed(LEAF_ENTRY(padded_hints, address, SEGMENT_SIZE), view.block.start);
    return room_in(&view, address);
}

/* An access that starts behind one slot and reaches into the next was meant for the next. */
static void prefer_next_slot(struct view *view, const char *address, size_t size)
{
    char *end = view->start + view->block.capacity;
    bool starts_in_red_zone = view->state == STATE_UNUSED || address > view_end(view);
    struct view next;

    if (starts_in_red_zone && size > distance(address, end) && offset_in(end, SEGMENT_SIZE) != 0 &&
        oct_view_lock_free(end, &next) && next.state == STATE_LIVE)
        *view = next;
}

static void defer(const struct view *view, const char *address, size_t size, enum access access)
{
    static const char *const verbs[] = {"would read", "would write", "read", "wrote"};
    enum oct_error error = address < view->start ? OCT_ERROR_UNDERRUN : OCT_ERROR_OVERRUN;
    char deed[64];

    snprintf(deed, sizeof deed, "%s %zu byte%s at", verbs[access], size, plural(size));
    oct_error_defer(view->state == STATE_LIVE ? error : OCT_ERROR_USE_AFTER_FREE, view, address,
                    deed, "");
}

/* A report calls libc too, and may print a tag that the program has freed. */
bool oct_access_examine(oct_zone *zone, const void *address, size_t size, enum access access,
                        struct call call)
{
    struct view view;
    enum finding finding;

    if (size == 0 || (!zone && size <= access_room(address)) || oct_is_printing())
        return true;

    int saved_errno = errno;
    struct lock *lock = oct_view_lock(zone, address, &view, &finding);
    if (view.shadow && !view.padded) {
        prefer_next_slot(&view, address, size);
        oct_slot_find_nearest(&view);
    }

    bool good = size <= room_in(&view, address);
    if (!good)
        defer(&view, address, size, access);
    lock_switch(lock, NULL);
    report_deferred_errors(call);
    errno = saved_errno;
    return good;
}

void oct_access_overlaps(const void *to, const void *from, size_t size, struct call call)
{
    struct view view;
    enum finding finding;
    char deed[96];

    if (access_room(to) == SIZE_MAX)
        return;

    struct lock *lock = oct_view_lock(NULL, to, &view, &finding);
    snprintf(deed, sizeof deed, "would copy %zu bytes from offset %td to", size,
             (ptrdiff_t)distance(view.start, from));
    if (view.state == STATE_LIVE)
        oct_error_defer(OCT_ERROR_OVERLAP, &view, to, deed, "; use memmove");
    lock_switch(lock, NULL);
    report_deferred_errors(call);
}
