/* The slow side of checking an access. */
#include "access.h"

#include "error.h"
#include "print.h"
#include "slot.h"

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
        store_relaxed(LEAF_ENTRY(frame_hints, address, SEGMENT_SIZE), view.block.start);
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

static bool is_first_from(const void *caller)
{
    bool known = oct_history_exists(NO_HISTORY, EVENT_REPORTED, (uintptr_t)caller);

    oct_history_add(NO_HISTORY, EVENT_REPORTED, (uintptr_t)caller);
    return !known;
}

static void note(const struct view *view, const char *address, size_t size, enum access access)
{
    static const char *const verbs[] = {"would read", "would write", "wrote"};
    enum oct_error error = address < view->start ? OCT_ERROR_UNDERRUN : OCT_ERROR_OVERRUN;
    char deed[64];

    snprintf(deed, sizeof deed, "%s %zu byte%s at", verbs[access], size, plural(size));
    oct_error_defer(view->state == STATE_LIVE ? error : OCT_ERROR_USE_AFTER_FREE, view, address,
                    deed, "");
}

bool oct_access_examine(oct_zone *zone, const void *address, size_t size, enum access access,
                        struct call call)
{
    struct view view;
    enum finding finding;

    if (size == 0 || (!zone && size <= access_room(address)))
        return true;

    struct lock *lock = oct_view_lock(zone, address, &view, &finding);
    if (view.shadow && !view.entry) {
        prefer_next_slot(&view, address, size);
        oct_slot_find_nearest(&view);
    }

    bool good = size <= room_in(&view, address);
    if (!good && is_first_from(call.caller))
        note(&view, address, size, access);
    lock_switch(lock, NULL);
    report_deferred_errors(call);
    return good;
}
