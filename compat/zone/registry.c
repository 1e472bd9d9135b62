/* The list of custom zones, and how plain free and fork reach them. The zones that Octavo makes are
 * not in it, so creating, using and destroying those takes no lock here. */
#include "registry.h"

#include "handle.h"
#include "host.h"

#include <stdatomic.h>
#include <string.h>

/* Darwin keeps every zone in one array, whose first is the default. Unregistering a zone moves the
 * last into its place, and that is how a program makes a zone the default. Our slots are that array
 * less the zones that Octavo made, whose ranks say where they would be. The native default zone has
 * a slot, and so has a made zone while it is first. */
struct slot {
    malloc_zone_t *zone;
    size_t rank;
};

static struct slot first_slots[1] = {{&oct_default_handle, 0}};
static struct slot *slots = first_slots;
static size_t slot_count = 1;

/* These are read without the lock. */
static malloc_zone_t *_Atomic first_zone = &oct_default_handle;
static atomic_int in_use;

static void visit_locked(void (*visit)(malloc_zone_t *, void *), void *context)
{
    for (size_t i = 0; i < slot_count; i++)
        if (!is_handle(slots[i].zone))
            visit(slots[i].zone, context);
}

void oct_registry_visit(void (*visit)(malloc_zone_t *, void *), void *context)
{
    if (!in_use)
        return;
    oct_host_lock_for_reading();
    visit_locked(visit, context);
    oct_host_unlock_for_reading();
}

/* ---- Plain free, realloc and malloc_usable_size ---- */

struct claim {
    const void *block;
    malloc_zone_t *owner;
    size_t size;
};

static void offer_block(malloc_zone_t *zone, void *context)
{
    struct claim *claim = context;
    if (claim->owner || !zone->size)
        return;
    claim->size = zone->size(zone, claim->block);
    claim->owner = claim->size ? zone : NULL;
}

malloc_zone_t *oct_registry_owner(const void *block, size_t *size)
{
    struct claim claim = {.block = block};
    if (block)
        oct_registry_visit(offer_block, &claim);
    *size = claim.size;
    return claim.owner;
}

static size_t custom_size(const void *block)
{
    size_t size;
    oct_registry_owner(block, &size);
    return size;
}

static void custom_release(void *block)
{
    size_t size;
    malloc_zone_t *zone = oct_registry_owner(block, &size);
    if (!zone)
        oct_report_error(OCT_ERROR_INVALID_FREE, block, "the block's zone no longer claims it");
    else if (MEMBER_SINCE(zone, 6, free_definite_size))
        zone->free_definite_size(zone, block, size);
    else
        zone->free(zone, block);
}

static void *custom_resize(void *block, size_t size)
{
    size_t old_size;
    malloc_zone_t *zone = oct_registry_owner(block, &old_size);
    return zone ? zone->realloc(zone, block, size) : NULL;
}

/* ---- fork ---- */

static void lock_zone(malloc_zone_t *zone, void *context)
{
    (void)context;
    if (INTROSPECTION(zone, force_lock))
        zone->introspect->force_lock(zone);
}

static void unlock_zone(malloc_zone_t *zone, void *context)
{
    (void)context;
    if (INTROSPECTION(zone, force_unlock))
        zone->introspect->force_unlock(zone);
}

static void renew_zone_lock(malloc_zone_t *zone, void *context)
{
    if (zone->version >= 9 && INTROSPECTION(zone, reinit_lock))
        zone->introspect->reinit_lock(zone);
    else
        unlock_zone(zone, context);
}

/* A read lock keeps the list still, yet lets a thread that holds a zone's lock finish a free. */
static void before_fork(void)
{
    oct_host_lock_for_reading();
    visit_locked(lock_zone, NULL);
}

static void after_fork_in_parent(void)
{
    visit_locked(unlock_zone, NULL);
    oct_host_unlock_for_reading();
}

static void after_fork_in_child(void)
{
    oct_host_renew_lock();
    visit_locked(renew_zone_lock, NULL);
}

/* ---- Changing the list ---- */

static void start_up(void)
{
    static const struct oct_foreign_heap custom_zones = {custom_size, custom_release,
                                                         custom_resize};
    static struct oct_fork_handlers handlers = {before_fork, after_fork_in_parent,
                                                after_fork_in_child, NULL};
    oct_at_fork(&handlers);
    oct_set_foreign_heap(&custom_zones);
    in_use = true;
}

static void ensure_started(void)
{
    static host_once once = HOST_ONCE;
    oct_host_once(&once, start_up);
}

static size_t slot_of(const malloc_zone_t *zone)
{
    size_t slot = 0;
    while (slot < slot_count && slots[slot].zone != zone)
        slot++;
    return slot;
}

static const char already_registered[] = "is already registered";
static const char not_registered[] = "is not registered";

/* These return NULL, or what is wrong with the zone. */

static const char *add_slot(malloc_zone_t *zone)
{
    if (slot_of(zone) < slot_count)
        return already_registered;
    struct slot *grown = oct_calloc(slot_count + 1, sizeof *grown);
    if (!grown)
        return "cannot be registered, for lack of memory";
    memcpy(grown, slots, slot_count * sizeof *grown);
    if (slots != first_slots)
        oct_free(slots);
    slots = grown;
    slots[slot_count++] = (struct slot){zone, oct_next_rank()};
    return NULL;
}

static void note_if_later(oct_zone *native, void *context)
{
    struct slot *latest = context;
    const struct record *record = native == oct_default_zone() ? NULL : oct_record_of(native);
    if (record && !record->unlisted && record->rank > latest->rank)
        *latest = (struct slot){record->table, record->rank};
}

/* A made zone becomes the default only when the program asks, not because the default has ended. */
static const char *remove_slot(malloc_zone_t *zone, bool may_promote)
{
    size_t slot = slot_of(zone);
    if (slot == slot_count)
        return not_registered;
    struct slot last = slots[slot_count - 1];
    if (slot == 0 && may_promote)
        oct_zone_each(note_if_later, &last);
    if (last.zone == slots[slot_count - 1].zone)
        slot_count--;
    slots[slot].zone = last.zone;
    return NULL;
}

enum change {
    REGISTER,
    UNREGISTER,
    FORGET
};

/* Children and adopted zones get no rank, as they may end with no word to us. */
static const char *change_made_zone(malloc_zone_t *zone, enum change change)
{
    struct record *record = oct_store_record_of(zone);
    if (record->unlisted == (change != REGISTER))
        return change == REGISTER ? already_registered : not_registered;
    record->unlisted = change != REGISTER;
    if (change != REGISTER)
        remove_slot(zone, change == UNREGISTER);
    else if (native_of(zone) && !oct_zone_parent(native_of(zone)) &&
             kind_of(record) != HANDLE_ADOPTED)
        record->rank = oct_next_rank();
    return NULL;
}

static const char *change_list(malloc_zone_t *zone, enum change change)
{
    const char *fault;
    ensure_started();
    oct_host_lock();
    if (oct_store_holds(zone))
        fault = change_made_zone(zone, change);
    else
        fault = change == REGISTER ? add_slot(zone) : remove_slot(zone, change == UNREGISTER);
    first_zone = slot_count ? slots[0].zone : &oct_default_handle;
    oct_host_unlock();
    return fault;
}

static void complain(const malloc_zone_t *zone, const char *fault)
{
    if (fault)
        fprintf(stderr, "octavo: zone %p %s\n", (const void *)zone, fault);
}

void malloc_zone_register(malloc_zone_t *zone)
{
    complain(zone, change_list(zone, REGISTER));
}

void malloc_zone_unregister(malloc_zone_t *zone)
{
    complain(zone, change_list(zone, UNREGISTER));
}

void oct_registry_forget(malloc_zone_t *zone)
{
    if (zone != &oct_default_handle && (zone == first_zone || !oct_store_holds(zone)))
        change_list(zone, FORGET);
}

/* ---- Reading the list ---- */

malloc_zone_t *malloc_default_zone(void)
{
    return first_zone;
}

struct listing {
    vm_address_t *zones;
    size_t count, room;
    bool failed;
};

static void append(struct listing *listing, const malloc_zone_t *zone)
{
    if (listing->count == listing->room) {
        size_t room = 2 * listing->room + 16;
        vm_address_t *zones = oct_reallocarray(listing->zones, room, sizeof *zones);
        if (!zones) {
            listing->failed = true;
            return;
        }
        listing->zones = zones;
        listing->room = room;
    }
    listing->zones[listing->count++] = (vm_address_t)zone;
}

static void append_native(oct_zone *native, void *context)
{
    struct listing *listing = context;
    if (native == oct_default_zone())
        return;
    const struct record *record = oct_record_of(native);
    if (!record)
        listing->failed = true;
    else if (record->table != first_zone && !record->unlisted)
        append(listing, oct_handle_of(native));
}

vm_address_t *oct_registry_list(size_t *count)
{
    /* It starts with a block, so that an empty list is no failure. */
    struct listing listing = {.zones = oct_malloc(0)};

    ensure_started();
    oct_host_lock_for_reading();
    for (size_t i = 0; i < slot_count; i++)
        append(&listing, slots[i].zone);
    oct_zone_each(append_native, &listing);
    oct_host_unlock_for_reading();

    *count = listing.count;
    if (!listing.failed)
        return listing.zones;
    oct_free(listing.zones);
    return NULL;
}
