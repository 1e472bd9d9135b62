/* The debugger's public calls. api/no_debugger.c has the fast build's. */
#include "access.h"
#include "error.h"
#include "guard_page.h"
#include "leaks.h"
#include "lifecycle.h"
#include "listing.h"
#include "os/report.h"
#include "print.h"
#include "walk.h"
#include "zone/tree.h"

int oct_is_checking(void)
{
    return 1;
}

void oct_blame(const void *caller)
{
    oct_blamed = caller;
}

int oct_check_access(oct_zone *zone, const void *address, size_t size, int writing,
                     const char *call)
{
    return oct_access_examine(zone, address, size, writing ? ACCESS_WOULD_WRITE : ACCESS_WOULD_READ,
                              BLAMED(call));
}

void oct_set_serial(size_t serial)
{
    oct_serial_set(serial);
}

size_t oct_block_serial(const void *address)
{
    struct locked_block locked;

    lifecycle_look_up(NULL, address, &locked);
    return view_holds(&locked.view, address) ? view_serial(&locked.view) : 0;
}

void oct_tag_block(void *block, const char *tag)
{
    struct locked_block locked;

    if (oct_lifecycle_lock(NULL, block, &locked) &&
        oct_history_word(locked.view.history, EVENT_TAGGED) != (uintptr_t)tag) {
        locked.view.history = oct_history_add(locked.view.history, EVENT_TAGGED, (uintptr_t)tag);
        oct_view_write(&locked.view);
    }
    lifecycle_unlock(&locked);
}

int oct_describe(const void *address)
{
    return oct_print_address(address);
}

size_t oct_mark(void)
{
    return oct_serial_mark();
}

size_t oct_list_since(size_t mark)
{
    struct scratch listing = {0};
    char title[64];

    oct_walk_each(NULL, oct_listing_add, &listing);
    for (size_t i = 0; i < listing.count; i++) {
        struct listed_block *listed_block = (struct listed_block *)listing.items + i;

        listed_block->wanted = listed_block->serial >= mark;
    }
    snprintf(title, sizeof title, "live since serial %zu", mark);
    return oct_listing_print(&listing, "live", title);
}

size_t oct_list_zone(oct_zone *zone)
{
    struct scratch listing = {0};
    char title[100];

    if (!oct_checked_zone_is_usable(zone, THIS_CALL("oct_list_zone")))
        return 0;
    oct_walk_each(public_zone(zone), oct_listing_add, &listing);
    lock_acquire(public_zone(zone)->lock);
    oct_name_zone(title + sprintf(title, "live in "), ZONE_WORDS, zone);
    lock_release(public_zone(zone)->lock);
    return oct_listing_print(&listing, "live", title);
}

size_t oct_list_leaks(void)
{
    return oct_leaks_print(LEAKS_UNREACHABLE, NULL);
}

static void watch(struct view *view, void *context)
{
    if (view->state == STATE_LIVE && view->flags & PADDED_PAGED)
        *(size_t *)context += oct_guard_page_watch(view);
}

size_t oct_touch_begin(oct_zone *zone)
{
    size_t watched = 0;

    if (oct_checked_zone_is_usable(zone, THIS_CALL("oct_touch_begin")))
        oct_walk_each(public_zone(zone), watch, &watched);
    if (watched == 0 && !oct_lifecycle_wants_pages(NULL))
        oct_say("octavo: touch tracking needs %s", OCT_HAS_GUARD_PAGES
                                                       ? "the option guard=page"
                                                       : "guard pages, which this system lacks");
    return watched;
}

static void end_watch(struct view *view, void *context)
{
    if (!(view->flags & (PADDED_WATCHED | PADDED_TOUCHED)))
        return;
    if (view->flags & PADDED_TOUCHED) {
        oct_listing_add(view, context);
        view->history = oct_history_before_touch(view->history);
    }
    oct_guard_page_unwatch(view);
    view->flags &= ~(unsigned)PADDED_TOUCHED;
    oct_view_write(view);
}

size_t oct_touch_end(void)
{
    struct scratch listing = {0};

    oct_walk_each(NULL, end_watch, &listing);
    return oct_listing_print(&listing, "touched", "touched");
}
