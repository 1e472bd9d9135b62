/* The checked malloc family, for any zone and any option. */
#include "base/thread.h"
#include "core/meta.h"
#include "error.h"
#include "heap/foreign.h"
#include "leaks.h"
#include "lifecycle.h"
#include "limit.h"
#include "quarantine.h"
#include "resize.h"
#include "slot.h"

#include <errno.h>

OCT_THREAD_LOCAL const void *oct_blamed_callers;

/* Takes a serial number for a call in a usable zone. Sets errno if the call is to fail. */
static bool begin(const oct_zone *zone, struct origin *origin, struct call call)
{
    /* A thread's quarantine is in its cache, which should be there for the very first free. */
    if (oct_thread.slow_calls < WARM_UP_CALLS)
        oct_thread.slow_calls = WARM_UP_CALLS;
    return oct_checked_zone_is_usable(zone, call) &&
           (oct_serial_take(origin, call) || oct_no_memory());
}

static void *conclude(void *result, struct call call)
{
    leaks_forget_stack();
    report_deferred_errors(call);
    return result;
}

void *oct_checked_alloc(oct_zone *zone, const struct request *request, struct call call)
{
    struct origin origin;

    if (!begin(zone, &origin, call))
        return NULL;
    return conclude(oct_lifecycle_alloc(unless_default(zone), request, origin), call);
}

void *oct_checked_alloc_as(const struct request *request, enum maker maker, struct call call)
{
    struct origin origin;

    if (!begin(NULL, &origin, call))
        return NULL;
    origin.history = history_add_maker(origin.history, maker);
    return conclude(oct_lifecycle_alloc(NULL, request, origin), call);
}

/* Beside a slot a block may be a slot too, and then needs less room than a padded block. */
static char *place_near(oct_zone *zone, const void *neighbour, size_t size)
{
    unsigned kind = kind_at(neighbour);

    if (!is_buffer(zone) && is_slot_kind(kind) && size <= class_size(kind) - SLOT_RED_ZONE) {
        char *base = oct_block_alloc_near(zone, neighbour, size + SLOT_RED_ZONE);

        if (!base || is_slot_kind(kind_at(base)))
            return base;
        oct_block_free(NULL, base);
    }
    return oct_block_alloc_near(zone, neighbour, padded_size(zone, least_front(zone), size));
}

void *oct_checked_alloc_near(oct_zone *zone, const void *neighbour, size_t size, struct call call)
{
    struct request request = {.size = size};
    struct oct_block beside;
    struct origin origin;

    if (!begin(zone, &origin, call))
        return NULL;
    if (oct_checked_block_at(zone, neighbour, &beside))
        zone = beside.zone;
    else
        neighbour = NULL;

    char *base = oct_lifecycle_wants_pages(zone) || !limit_admits(zone, size)
                     ? NULL
                     : place_near(zone, neighbour, size);
    return conclude(base ? oct_lifecycle_adopt(zone, base, &request, origin, ADOPT_PLAIN)
                         : oct_lifecycle_alloc(unless_default(zone), &request, origin),
                    call);
}

static size_t member_size(const struct group *group, size_t i)
{
    return group->sizes ? group->sizes[i] : group->size;
}

static bool admits_group(const oct_zone *zone, const struct group *group)
{
    size_t room = limit_room(zone);

    for (size_t i = 0; room < SIZE_MAX / 2 && i < group->count; i++)
        if (__builtin_sub_overflow(room, limit_charge_for(zone, member_size(group, i)), &room))
            return oct_no_memory();
    return true;
}

static bool place_group(oct_zone *zone, const struct group *group)
{
    struct group padded = *group;
    size_t *sizes = group->sizes ? oct_meta_alloc(group->count * sizeof *sizes) : NULL;

    if (group->sizes && !sizes)
        return oct_no_memory();
    for (size_t i = 0; sizes && i < group->count; i++)
        sizes[i] = padded_size(zone, least_front(zone), group->sizes[i]);
    padded.sizes = sizes;
    padded.size = padded_size(zone, least_front(zone), group->size);

    bool placed = oct_block_alloc_group(zone, &padded) ||
                  (oct_quarantine_make_room(zone) && oct_block_alloc_group(zone, &padded));
    oct_meta_free(sizes);
    return placed;
}

/* Gives the members' spans their shadow records, or else frees them all. */
static bool provide_for(oct_zone *zone, const struct group *group)
{
    bool provided = true;

    for (size_t i = 0; provided && i < group->count; i++) {
        struct block block;
        enum finding finding;
        struct lock *lock = oct_block_lock(zone, group->blocks[i], &block, &finding);

        provided = !block.span || oct_view_provide(block.span);
        lock_release(lock);
    }
    for (size_t i = 0; !provided && i < group->count; i++)
        oct_block_free(zone, group->blocks[i]);
    return provided || oct_no_memory();
}

/* The members share a serial number. */
void *oct_checked_alloc_group(oct_zone *zone, const struct group *group, struct call call)
{
    struct origin origin;

    if (!begin(zone, &origin, call) || !admits_group(zone, group) || !place_group(zone, group) ||
        !provide_for(zone, group))
        return conclude(NULL, call);
    for (size_t i = 0; i < group->count; i++) {
        struct request request = {.size = member_size(group, i)};

        group->blocks[i] =
            oct_lifecycle_adopt(zone, group->blocks[i], &request, origin, ADOPT_ADMITTED);
    }
    return conclude(group->blocks[0], call);
}

/* Locks a block of the malloc family. For any other address it unlocks, and either reports or
 * names the allocator that owns it. */
static bool lock_own(oct_zone *zone, const void *address, struct locked_block *locked,
                     const struct oct_foreign_heap **owner, struct call call)
{
    if (oct_lifecycle_lock(zone, address, locked) &&
        view_family(&locked->view) == OCT_FAMILY_MALLOC)
        return true;
    lifecycle_unlock(locked);
    *owner = locked->finding == FOUND_LIVE ? NULL : oct_foreign_owner(address, locked->finding);
    if (*owner)
        return false;

    oct_lifecycle_lock(zone, address, locked);
    bool explained = oct_lifecycle_defer_misuse(&locked->view, address, OCT_FAMILY_MALLOC);
    lifecycle_unlock(locked);
    oct_blamed = call.caller;
    if (!explained)
        oct_foreign_report(address, locked->finding);
    oct_blamed = NULL;
    return false;
}

void oct_checked_zone_free(oct_zone *zone, void *block, struct call call)
{
    const struct oct_foreign_heap *owner = NULL;
    int saved_errno = errno;
    struct locked_block locked;

    if (!block)
        return;

    const struct stack_trace *stack = RECORDED_STACK(call.caller);
    if (lock_own(zone, block, &locked, &owner, call))
        oct_lifecycle_free(&locked, stack);
    else if (owner)
        owner->release(block);
    report_deferred_errors(call);
    errno = saved_errno;
}

void *oct_checked_zone_realloc(oct_zone *zone, void *block, size_t size, struct call call)
{
    const struct oct_foreign_heap *owner = NULL;
    struct origin origin;
    struct locked_block locked;

    if (!begin(zone, &origin, call))
        return NULL;
    if (!lock_own(zone, block, &locked, &owner, call))
        return conclude(owner ? owner->resize(block, size) : oct_no_memory(), call);
    zone = zone ? zone : locked.view.block.zone;
    return conclude(oct_resize_locked(&locked, unless_default(zone), size, true, origin), call);
}

void *oct_checked_resize_in_place(void *block, size_t size, struct call call)
{
    struct origin origin;
    struct locked_block locked;

    if (!begin(NULL, &origin, call))
        return NULL;
    if (oct_lifecycle_lock(NULL, block, &locked))
        return conclude(oct_resize_locked(&locked, NULL, size, false, origin), call);
    lifecycle_unlock(&locked);
    errno = EINVAL;
    return NULL;
}

size_t oct_checked_usable_size(const void *block)
{
    struct locked_block locked;
    bool is_live = lifecycle_look_up(NULL, block, &locked);

    if (is_live || !block)
        return locked.view.size;

    const struct oct_foreign_heap *owner = oct_foreign_owner(block, locked.finding);
    return owner ? owner->size(block) : 0;
}

bool oct_checked_block_at(oct_zone *zone, const void *address, struct oct_block *block)
{
    struct locked_block locked;

    oct_lifecycle_lock(zone, address, &locked);

    bool found = view_holds(&locked.view, address);
    if (found)
        *block = oct_view_describe(&locked.view);
    lifecycle_unlock(&locked);
    return found;
}
