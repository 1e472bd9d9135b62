/* The checked malloc family, for any zone and any option. */
#include "base/thread.h"
#include "core/meta.h"
#include "fault.h"
#include "heap/foreign.h"
#include "leaks.h"
#include "life.h"
#include "quarantine.h"
#include "resize.h"
#include "slot.h"

#include <errno.h>

_Thread_local const void *oct_blamed;

/* Takes a serial number for a call in a usable zone. Sets errno if the call is to fail. */
static bool begin(const oct_zone *zone, struct birth *birth, struct call call)
{
    /* A thread's quarantine is in its cache, which should be there for the very first free. */
    if (oct_thread.slow_calls < WARM_UP_CALLS)
        oct_thread.slow_calls = WARM_UP_CALLS;
    return oct_checked_zone_is_usable(zone, call) &&
           (oct_serial_take(birth, call) || oct_no_memory());
}

static void *conclude(void *result, struct call call)
{
    leaks_forget_stack();
    report_noted_faults(call);
    return result;
}

void *oct_checked_alloc(oct_zone *zone, const struct request *request, struct call call)
{
    struct birth birth;

    if (!begin(zone, &birth, call))
        return NULL;
    return conclude(oct_life_begin(unless_default(zone), request, birth), call);
}

/* Beside a slot a block may be a slot too, and then needs less room than a frame. */
static char *place_near(oct_zone *zone, const void *neighbour, size_t size)
{
    unsigned kind = kind_at(neighbour);

    if (!is_buffer(zone) && is_slot_kind(kind) && size <= class_size(kind) - SLOT_GUARD) {
        char *base = oct_block_alloc_near(zone, neighbour, size + SLOT_GUARD);

        if (!base || is_slot_kind(kind_at(base)))
            return base;
        oct_block_free(NULL, base);
    }
    return oct_block_alloc_near(zone, neighbour, framed_size(zone, least_front(zone), size));
}

void *oct_checked_alloc_near(oct_zone *zone, const void *neighbour, size_t size, struct call call)
{
    struct request request = {.size = size};
    struct oct_block beside;
    struct birth birth;

    if (!begin(zone, &birth, call))
        return NULL;
    if (oct_checked_block_at(zone, neighbour, &beside))
        zone = beside.zone;
    else
        neighbour = NULL;

    char *base = oct_life_wants_pages(zone) ? NULL : place_near(zone, neighbour, size);
    return conclude(base ? oct_life_adopt(zone, base, &request, birth, false)
                         : oct_life_begin(unless_default(zone), &request, birth),
                    call);
}

static size_t member_size(const struct group *group, size_t i)
{
    return group->sizes ? group->sizes[i] : group->size;
}

static bool place_group(oct_zone *zone, const struct group *group)
{
    struct group framed = *group;
    size_t *sizes = group->sizes ? oct_meta_alloc(group->count * sizeof *sizes) : NULL;

    if (group->sizes && !sizes)
        return oct_no_memory();
    for (size_t i = 0; sizes && i < group->count; i++)
        sizes[i] = framed_size(zone, least_front(zone), group->sizes[i]);
    framed.sizes = sizes;
    framed.size = framed_size(zone, least_front(zone), group->size);

    bool placed = oct_block_alloc_group(zone, &framed) ||
                  (oct_quarantine_make_room(zone) && oct_block_alloc_group(zone, &framed));
    oct_meta_free(sizes);
    return placed;
}

/* The members share a serial number. They share a span too, so only the first can fail. */
void *oct_checked_alloc_group(oct_zone *zone, const struct group *group, struct call call)
{
    struct birth birth;

    if (!begin(zone, &birth, call) || !place_group(zone, group))
        return conclude(NULL, call);
    for (size_t i = 0; i < group->count; i++) {
        struct request request = {.size = member_size(group, i)};

        if (i > 0 && !group->blocks[0])
            oct_block_free(zone, group->blocks[i]);
        else
            group->blocks[i] = oct_life_adopt(zone, group->blocks[i], &request, birth, false);
    }
    return conclude(group->blocks[0], call);
}

/* Holds a block of the malloc family. For any other address it lets go, and either reports or
 * names the allocator that owns it. */
static bool hold_own(oct_zone *zone, const void *address, struct held *held,
                     const struct oct_foreign_heap **owner, struct call call)
{
    if (oct_life_hold(zone, address, held) && view_family(&held->view) == OCT_FAMILY_MALLOC)
        return true;
    life_let_go(held);
    *owner = held->finding == FOUND_LIVE ? NULL : oct_foreign_owner(address, held->finding);
    if (*owner)
        return false;

    oct_life_hold(zone, address, held);
    bool explained = oct_life_note_misuse(&held->view, address, OCT_FAMILY_MALLOC);
    life_let_go(held);
    oct_blamed = call.caller;
    if (!explained)
        oct_foreign_report(address, held->finding);
    oct_blamed = NULL;
    return false;
}

void oct_checked_zone_free(oct_zone *zone, void *block, struct call call)
{
    const struct oct_foreign_heap *owner = NULL;
    int saved_errno = errno;
    struct trace trace;
    struct held held;

    if (!block)
        return;
    oct_history_capture(&trace, call.caller);
    if (hold_own(zone, block, &held, &owner, call))
        oct_life_end(&held, &trace);
    else if (owner)
        owner->release(block);
    report_noted_faults(call);
    errno = saved_errno;
}

void *oct_checked_zone_realloc(oct_zone *zone, void *block, size_t size, struct call call)
{
    const struct oct_foreign_heap *owner = NULL;
    struct birth birth;
    struct held held;

    if (!begin(zone, &birth, call))
        return NULL;
    if (!hold_own(zone, block, &held, &owner, call))
        return conclude(owner ? owner->resize(block, size) : oct_no_memory(), call);
    zone = zone ? zone : held.view.block.zone;
    return conclude(oct_resize_held(&held, unless_default(zone), size, true, birth), call);
}

void *oct_checked_resize_in_place(void *block, size_t size, struct call call)
{
    struct birth birth;
    struct held held;

    if (!begin(NULL, &birth, call))
        return NULL;
    if (oct_life_hold(NULL, block, &held))
        return conclude(oct_resize_held(&held, NULL, size, false, birth), call);
    life_let_go(&held);
    errno = EINVAL;
    return NULL;
}

size_t oct_checked_usable_size(const void *block)
{
    struct held held;
    bool is_live = life_look(NULL, block, &held);

    if (is_live || !block)
        return held.view.size;

    const struct oct_foreign_heap *owner = oct_foreign_owner(block, held.finding);
    return owner ? owner->size(block) : 0;
}

bool oct_checked_block_at(oct_zone *zone, const void *address, struct oct_block *block)
{
    struct held held;

    oct_life_hold(zone, address, &held);

    bool found = view_holds(&held.view, address);
    if (found)
        *block = oct_view_describe(&held.view);
    life_let_go(&held);
    return found;
}
