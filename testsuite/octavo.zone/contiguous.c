/* Contiguous zones keep their word when they are full. */
#include "kinds.h"

#include <string.h>

enum {
    SLOTS = 600,
    MANY = 200000
};

static struct slot {
    char *block;
    size_t size;
    enum oct_family family;
    enum oct_fate fate;
} slots[MANY];

static size_t callbacks;

static enum oct_fate fate_of(void *context, unsigned tag)
{
    (void)context;
    callbacks++;
    return slots[tag].fate;
}

static void note_move(void *context, unsigned tag, void *block)
{
    (void)context;
    callbacks++;
    CHECK(slots[tag].fate == OCT_MOVES);
    slots[tag].block = block;
}

static const struct oct_mover mover = {fate_of, note_move, NULL};

static bool make(oct_zone *zone, size_t i, size_t size, enum oct_family family)
{
    slots[i] = (struct slot){oct_exact_alloc(zone, size, family, (unsigned)i), size, family,
                             family == OCT_FAMILY_HANDLE ? OCT_MOVES : OCT_STAYS};
    if (slots[i].block)
        test_fill(slots[i].block, size, i);
    return slots[i].block != NULL;
}

static void drop(oct_zone *zone, size_t i)
{
    CHECK(!slots[i].block || (test_is_filled(slots[i].block, slots[i].size, i) &&
                              oct_exact_free(zone, slots[i].block, slots[i].family)));
    slots[i].block = NULL;
}

static enum oct_family any_family(void)
{
    return test_random_below(8) ? OCT_FAMILY_HANDLE : OCT_FAMILY_POINTER;
}

/* Replaces a block by the largest that is promised, or by any smaller one. */
static void claim_promise(oct_zone *zone, size_t i, const struct oct_mover *with)
{
    size_t largest = oct_zone_largest(zone, with);
    if (largest == OCT_NO_SIZE)
        return;
    CHECK_AT_MOST(largest, oct_zone_room(zone));

    size_t size = test_random_below(2) ? largest : test_random_size(largest);
    CHECK(!with || oct_zone_compact(zone, with, size, NULL));
    CHECK(make(zone, i, size, test_random_below(2) ? OCT_FAMILY_HANDLE : OCT_FAMILY_POINTER));
    drop(zone, i);
}

static void grow(oct_zone *zone, size_t i)
{
    struct slot *slot = &slots[i];
    size_t size = slot->size + test_random_size(20000);
    if (!slot->block || !oct_zone_compact(zone, &mover, size, slot->block))
        return;
    CHECK((slot->block =
               oct_exact_resize(zone, slot->block, slot->family, size, slot->fate == OCT_MOVES)));
    CHECK(test_is_filled(slot->block, slot->size, i));
    test_fill(slot->block, slot->size = size, i);
}

static void check_promises(oct_zone *zone, enum kind kind)
{
    if (!is_exact(kind) || !is_contiguous(kind))
        return;
    memset(slots, 0, SLOTS * sizeof *slots);
    for (size_t step = test_scaled(6000); step > 0; step--) {
        size_t i = test_random_below(SLOTS), choice = test_random_below(40);
        if (choice < 4) {
            grow(zone, i);
            continue;
        }
        drop(zone, i);
        if (choice < 6)
            claim_promise(zone, i, choice == 4 ? &mover : NULL);
        else if (make(zone, i, test_random_size(120000), any_family()) && choice == 6)
            slots[i].fate = OCT_STAYS;
        CHECK(step % 500 != 0 || oct_zone_check(zone) == 0);
    }
}

static void what_is_promised_can_be_had(void)
{
    for_each_kind(check_promises);
}

/* Only in WebAssembly does it have several. */
static void so_it_can_in_parts(void)
{
    for (size_t capacity = CAPACITY; capacity <= 4 * CAPACITY; capacity *= 4) {
        oct_zone *zone = ZONE_WITH(.flags = OCT_ZONE_EXACT | OCT_ZONE_PART, .capacity = capacity,
                                   .start_size = 64 * KIB);
        check_promises(zone, CONTIGUOUS_EXACT);
        for (size_t i = 0; i < SLOTS; i++)
            drop(zone, i);
        CHECK_EQUAL(oct_zone_room(zone), capacity);
        CHECK_AT_MOST(capacity - 65 * KIB, oct_zone_largest(zone, NULL));
        oct_zone_destroy(zone);
    }
}

static void check_reserve(oct_zone *zone, enum kind kind)
{
    if (!is_exact(kind) || !is_contiguous(kind))
        return;
    CHECK(make(zone, 0, 4 * KIB, OCT_FAMILY_HANDLE));
    for (size_t size = 100000; size > 0; size /= 3)
        while (oct_exact_alloc(zone, size, OCT_FAMILY_POINTER, 0))
            continue;
    drop(zone, 0);
    for (int round = 0; round < 200; round++) {
        size_t count = 0, used = 0;
        for (size_t size; (used += (size = test_random_size(900)) + 24) <= 4 * KIB; count++)
            CHECK(make(zone, count, size, any_family()));
        while (count > 0)
            drop(zone, --count);
    }
}

static void a_freed_reserve_serves_any_mix(void)
{
    needs_fast_layout();
    for_each_kind(check_reserve);
}

static void asking_changes_no_later_address(void)
{
    needs_fast_layout();
    oct_zone *zones[] = {make_zone(CONTIGUOUS_EXACT), make_zone(CONTIGUOUS_EXACT)};
    for (size_t step = test_scaled(5000); step > 0; step--) {
        size_t i = test_random_below(SLOTS), size = test_random_size(30000);
        enum oct_family family = any_family();
        for (size_t z = 0; z < 2; z++) {
            drop(zones[z], z * SLOTS + i);
            make(zones[z], z * SLOTS + i, size, family);
        }
        oct_zone_largest(zones[0], step % 2 ? &mover : NULL);
        CHECK_EQUAL(oct_zone_room(zones[0]), oct_zone_room(zones[1]));
        CHECK(!slots[i].block || (char *)oct_zone_end(zones[0]) - slots[i].block ==
                                     (char *)oct_zone_end(zones[1]) - slots[SLOTS + i].block);
    }
}

static void a_handle_grows_in_place(void)
{
    for (size_t size = 100; size <= CAPACITY / 8; size *= 4) {
        oct_zone *zone = make_zone(CONTIGUOUS_EXACT);
        char *block = oct_exact_alloc(zone, size, OCT_FAMILY_HANDLE, 0);
        CHECK(oct_exact_resize(zone, block, OCT_FAMILY_HANDLE, 2 * size - 64, false) == block);
        oct_zone_destroy(zone);
    }
}

/* Counts calls of the mover, not time. */
static void compaction_is_local(void)
{
    needs_fast_layout();
    oct_zone *zone = ZONE_WITH(.flags = OCT_ZONE_EXACT, .capacity = 32 * MIB);
    size_t count = 0;
    while (make(zone, count, 200, OCT_FAMILY_HANDLE))
        count++;
    for (size_t i = 0; i < count; i += 2)
        drop(zone, i);
    for (size_t i = 0; i < 2000; i += 2) {
        callbacks = 0;
        CHECK(oct_zone_compact(zone, &mover, 4000, NULL) && make(zone, i, 4000, OCT_FAMILY_HANDLE));
        CHECK_AT_MOST(callbacks, 200);
    }
}

static void a_low_zone_lies_below_2g(void)
{
    static char buffer[KIB];
    CHECK_FAILS(ZONE_WITH(.flags = OCT_ZONE_LOW), EINVAL);
    CHECK_FAILS(ZONE_WITH(.flags = OCT_ZONE_LOW, .buffer = buffer, .capacity = KIB), EINVAL);
    oct_zone *zone = ZONE_WITH(.flags = OCT_ZONE_LOW, .capacity = 64 * MIB);
    CHECK(zone && (uintptr_t)oct_zone_end(zone) <= (uintptr_t)1 << 31);
    CHECK((uintptr_t)filled_block(zone, 100) < (uintptr_t)1 << 31);
}

static size_t system_requests(void)
{
    struct oct_stats stats;
    oct_get_stats(&stats);
    return stats.system_requests;
}

static void churn(oct_zone *zone, enum oct_family family, size_t live, size_t least, size_t most,
                  size_t steps)
{
    while (steps-- > 0) {
        size_t i = test_random_below(live);
        drop(zone, i);
        CHECK(make(zone, i, least + test_random_below(most - least), family));
    }
    for (size_t i = 0; i < live; i++)
        drop(zone, i);
}

/* What the pointers have left fills the budget, and must go before the handles' own holes. */
static void idle_pages_of_pointers_do_not_starve_handles(void)
{
    needs_fast_layout();
    oct_zone *zone = ZONE_WITH(.flags = OCT_ZONE_EXACT, .capacity = 256 * MIB);
    churn(zone, OCT_FAMILY_POINTER, 400, 4 * KIB, 256 * KIB, 5000);
    churn(zone, OCT_FAMILY_HANDLE, 200, 4 * KIB, 256 * KIB, 5000);
    size_t before = system_requests();
    churn(zone, OCT_FAMILY_HANDLE, 200, 4 * KIB, 256 * KIB, 20000);
    CHECK_AT_MOST(system_requests() - before, 1000);
}

/* The footprint tells whether a block was rounded to a class, and so can be cached. */
static void a_part_rounds_blocks_when_it_is_nearly_full(void)
{
    size_t footprints[2];
    needs_fast_layout();
    CHECK_FAILS(ZONE_WITH(.flags = OCT_ZONE_PART), EINVAL);
    for (unsigned is_part = 0; is_part < 2; is_part++) {
        oct_zone *zone =
            ZONE_WITH(.flags = OCT_ZONE_EXACT | is_part * OCT_ZONE_PART, .capacity = MIB);
        struct oct_block block;
        CHECK(make(zone, 0, MIB - 64 * KIB, OCT_FAMILY_POINTER) &&
              make(zone, 1, 4200, OCT_FAMILY_POINTER));
        CHECK(oct_zone_block_at(zone, slots[1].block, &block));
        footprints[is_part] = block.footprint;
        CHECK(make(zone, 2, oct_zone_largest(zone, NULL), OCT_FAMILY_POINTER));
    }
    CHECK(footprints[0] == 4208 && footprints[1] > footprints[0]);
}

int main(void)
{
    RUN(what_is_promised_can_be_had);
    RUN(so_it_can_in_parts);
    RUN(a_freed_reserve_serves_any_mix);
    RUN(asking_changes_no_later_address);
    RUN(a_handle_grows_in_place);
    RUN(compaction_is_local);
    RUN(a_low_zone_lies_below_2g);
    RUN(idle_pages_of_pointers_do_not_starve_handles);
    RUN(a_part_rounds_blocks_when_it_is_nearly_full);
}
