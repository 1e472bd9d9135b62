/* The debugger's public calls. api/no_debugger.c has the fast build's. */
#include "access.h"
#include "fault.h"
#include "leaks.h"
#include "life.h"
#include "listing.h"
#include "os/report.h"
#include "pages.h"
#include "print.h"
#include "survey.h"
#include "zone/lineage.h"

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
    struct held held;

    life_look(NULL, address, &held);
    return view_holds(&held.view, address) ? view_serial(&held.view) : 0;
}

void oct_tag_block(void *block, const char *tag)
{
    struct held held;

    if (oct_life_hold(NULL, block, &held) &&
        oct_history_word(held.view.history, EVENT_TAGGED) != (uintptr_t)tag) {
        held.view.history = oct_history_add(held.view.history, EVENT_TAGGED, (uintptr_t)tag);
        oct_view_write(&held.view);
    }
    life_let_go(&held);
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
    struct scratch sightings = {0};
    char title[64];

    oct_survey_each(NULL, oct_listing_sight, &sightings);
    for (size_t i = 0; i < sightings.count; i++) {
        struct sighting *sighting = (struct sighting *)sightings.items + i;

        sighting->wanted = sighting->serial >= mark;
    }
    snprintf(title, sizeof title, "live since serial %zu", mark);
    return oct_listing_print(&sightings, title, false);
}

size_t oct_list_zone(oct_zone *zone)
{
    struct scratch sightings = {0};
    char title[100];

    if (!oct_checked_zone_is_usable(zone, THIS_CALL("oct_list_zone")))
        return 0;
    oct_survey_each(public_zone(zone), oct_listing_sight, &sightings);
    lock_acquire(public_zone(zone)->lock);
    oct_name_zone(title + sprintf(title, "live in "), ZONE_WORDS, zone);
    lock_release(public_zone(zone)->lock);
    return oct_listing_print(&sightings, title, false);
}

size_t oct_list_leaks(void)
{
    return oct_leaks_print(false);
}

static void watch(struct view *view, void *context)
{
    if (view->state == STATE_LIVE && view->flags & FRAME_PAGED)
        *(size_t *)context += oct_pages_watch(view);
}

size_t oct_touch_begin(oct_zone *zone)
{
    size_t watched = 0;

    if (oct_checked_zone_is_usable(zone, THIS_CALL("oct_touch_begin")))
        oct_survey_each(public_zone(zone), watch, &watched);
    if (watched == 0 && !oct_life_wants_pages(NULL))
        oct_say("octavo: touch tracking needs the option guard=page");
    return watched;
}

static void end_watch(struct view *view, void *context)
{
    if (!(view->flags & (FRAME_WATCHED | FRAME_TOUCHED)))
        return;
    if (view->flags & FRAME_TOUCHED) {
        oct_listing_sight(view, context);
        view->history = oct_history_before_touch(view->history);
    }
    oct_pages_unwatch(view);
    view->flags &= ~(unsigned)FRAME_TOUCHED;
    oct_view_write(view);
}

size_t oct_touch_end(void)
{
    struct scratch sightings = {0};

    oct_survey_each(NULL, end_watch, &sightings);
    return oct_listing_print(&sightings, "touched", false);
}
