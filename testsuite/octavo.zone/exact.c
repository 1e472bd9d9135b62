/* Exact zones: recorded sizes, families and tags, and compaction. */
#include "kinds.h"

enum {
    MOST_HANDLES = 4000,
    HANDLE_SIZE = 3000
};

static void *handles[MOST_HANDLES];
static enum oct_fate fates[MOST_HANDLES];

static enum oct_fate fate_of(void *context, unsigned tag)
{
    CHECK(context == handles && handles[tag]);
    return fates[tag];
}

static void note_move(void *context, unsigned tag, void *block)
{
    CHECK(context == handles && fates[tag] != OCT_STAYS);
    handles[tag] = block;
}

static const struct oct_mover mover = {fate_of, note_move, handles};

static void check_records(oct_zone *zone, enum kind kind)
{
    if (!is_exact(kind))
        return;
    for (size_t size = 0; size < 300000; size = size * 3 + 1) {
        for (enum oct_family family = OCT_FAMILY_POINTER; family <= OCT_FAMILY_MASTERS; family++) {
            unsigned tag = (unsigned)test_random(), found = 0;
            char *block = oct_exact_calloc(zone, size, family, tag);
            CHECK(block && test_is_zero(block, size));
            test_fill(block, size, 1);
            CHECK_EQUAL(oct_exact_size(zone, block, family, &found), size);
            CHECK_EQUAL(found, tag);

            CHECK(oct_exact_resize(zone, block, family, size / 2, false) == block);
            block = oct_exact_resize(zone, block, family, 2 * size, true);
            CHECK(block && test_is_filled(block, size / 2, 1));
            struct oct_block seen;
            CHECK(oct_zone_block_at(zone, block, &seen));
            CHECK(seen.size == 2 * size && seen.family == family && seen.tag == tag);

            CHECK_EQUAL(oct_exact_free(zone, block, family), 1);
            CHECK(oct_exact_size(zone, block, family, NULL) == OCT_NO_SIZE);
        }
    }
    CHECK_EQUAL(oct_exact_size(zone, oct_zone_malloc(zone, 37), OCT_FAMILY_MALLOC, NULL), 37);
}

static void a_block_keeps_its_size_family_and_tag(void)
{
    for_each_kind(check_records);
}

static int drop_the_call(enum oct_error error, const void *address)
{
    (void)error;
    (void)address;
    return 1;
}

static void check_wrong_blocks(oct_zone *zone, enum kind kind)
{
    if (!is_exact(kind))
        return;
    char *pointer = oct_exact_alloc(zone, 100, OCT_FAMILY_POINTER, 0);
    void *wrong[] = {NULL,
                     &zone,
                     pointer + 1,
                     pointer + 16,
                     oct_malloc(100),
                     oct_exact_alloc(zone, 100, OCT_FAMILY_HANDLE, 0),
                     oct_exact_alloc(make_zone(kind), 100, OCT_FAMILY_POINTER, 0)};
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        CHECK(oct_exact_size(zone, wrong[i], OCT_FAMILY_POINTER, NULL) == OCT_NO_SIZE);
        CHECK(!oct_exact_resize(zone, wrong[i], OCT_FAMILY_POINTER, 10, true));
        CHECK_EQUAL(oct_exact_free(zone, wrong[i], OCT_FAMILY_POINTER), 0);
    }
    CHECK_EQUAL(stats_of(zone).live_blocks, 2);
}

static void a_wrong_block_changes_nothing(void)
{
    oct_set_error_handler(drop_the_call);
    for_each_kind(check_wrong_blocks);
}

static void check_clone(oct_zone *zone, enum kind kind)
{
    if (!is_exact(kind))
        return;
    void *block = oct_exact_alloc(zone, 333, OCT_FAMILY_HANDLE, 9);
    test_fill(block, 333, 2);
    void *twin = oct_exact_clone(zone, block);
    unsigned tag = 0;
    CHECK(twin != block && oct_exact_free(zone, block, OCT_FAMILY_HANDLE));
    CHECK_EQUAL(oct_exact_size(zone, twin, OCT_FAMILY_HANDLE, &tag), 333);
    CHECK(tag == 9 && test_is_filled(twin, 333, 2));
}

static void a_clone_has_the_contents_and_tag(void)
{
    for_each_kind(check_clone);
}

/* Fills the zone with handle blocks, frees every other one, and returns how many were made. */
static unsigned fragment(oct_zone *zone, enum oct_fate fate)
{
    unsigned count = 0;
    for (; (handles[count] = oct_exact_alloc(zone, HANDLE_SIZE, OCT_FAMILY_HANDLE, count));
         count++) {
        test_fill(handles[count], HANDLE_SIZE, count);
        fates[count] = fate;
    }
    for (unsigned i = 0; i < count; i += 2) {
        CHECK(oct_exact_free(zone, handles[i], OCT_FAMILY_HANDLE));
        handles[i] = NULL;
    }
    return count;
}

static void check_handles(oct_zone *zone, unsigned count)
{
    for (unsigned i = 1; i < count; i += 2) {
        unsigned tag = 0;
        CHECK(oct_exact_size(zone, handles[i], OCT_FAMILY_HANDLE, &tag) != OCT_NO_SIZE);
        CHECK(tag == i && test_is_filled(handles[i], HANDLE_SIZE, i));
    }
}

/* The checking build gives a mapped zone more addresses than its capacity, for red zones. */
static bool can_fragment(enum kind kind)
{
    return !test_is_checking() || is_in_buffer(kind);
}

static void check_compaction(oct_zone *zone, enum kind kind)
{
    if (!is_exact(kind) || !is_contiguous(kind))
        return;
    size_t empty_room = oct_zone_room(zone);
    char *pointer = oct_exact_alloc(zone, 100, OCT_FAMILY_POINTER, 0);
    CHECK_AT_MOST(oct_zone_room(zone), empty_room - 100);
    CHECK((char *)oct_zone_end(zone) - pointer > (ptrdiff_t)CAPACITY / 2);

    unsigned count = fragment(zone, OCT_MOVES);
    CHECK((char *)oct_zone_end(zone) - (char *)handles[1] < (ptrdiff_t)CAPACITY / 2);
    CHECK(!can_fragment(kind) || oct_zone_largest(zone, NULL) <= 4 * HANDLE_SIZE);
    size_t promised = oct_zone_largest(zone, &mover);
    CHECK_AT_MOST(CAPACITY / 3, promised);
    CHECK_AT_MOST(promised, oct_zone_room(zone));
    CHECK(!can_fragment(kind) || !oct_exact_alloc(zone, promised, OCT_FAMILY_POINTER, 0));

    CHECK_EQUAL(oct_zone_compact(zone, &mover, CAPACITY, NULL), 0);
    CHECK_EQUAL(oct_zone_compact(zone, &mover, promised, NULL), 1);
    CHECK(oct_exact_alloc(zone, promised, OCT_FAMILY_POINTER, 0));
    check_handles(zone, count);
}

static void compaction_gives_the_room_that_was_promised(void)
{
    for_each_kind(check_compaction);
}

static void compaction_makes_room_for_a_block_to_grow(void)
{
    oct_zone *zone = make_zone(CONTIGUOUS_EXACT);
    unsigned count = fragment(zone, OCT_MOVES), middle = count / 2 | 1;
    if (can_fragment(CONTIGUOUS_EXACT))
        CHECK(!oct_exact_resize(zone, handles[middle], OCT_FAMILY_HANDLE, MIB, true));
    CHECK_EQUAL(oct_zone_compact(zone, &mover, MIB, handles[middle]), 1);
    handles[middle] = oct_exact_resize(zone, handles[middle], OCT_FAMILY_HANDLE, MIB, true);
    check_handles(zone, count);
}

static void blocks_that_stay_are_not_moved(void)
{
    oct_zone *zone = make_zone(CONTIGUOUS_EXACT);
    unsigned count = fragment(zone, OCT_STAYS);
    size_t largest = oct_zone_largest(zone, &mover);
    if (can_fragment(CONTIGUOUS_EXACT)) {
        CHECK(largest == OCT_NO_SIZE || largest <= 4 * HANDLE_SIZE);
        CHECK_EQUAL(oct_zone_compact(zone, &mover, MIB, NULL), 0);
    }
    for (unsigned i = 0; i < count; i++)
        fates[i] = i % 100 == 1 ? OCT_STAYS : OCT_MOVES;
    oct_zone_compact(zone, &mover, OCT_NO_SIZE, NULL);
    CHECK_AT_MOST(40 * HANDLE_SIZE, oct_zone_largest(zone, NULL));
    check_handles(zone, count);
}

static void blocks_that_would_go_count_as_room_but_only_move(void)
{
    oct_zone *zone = make_zone(CONTIGUOUS_EXACT);
    unsigned count = fragment(zone, OCT_GOES);
    CHECK_AT_MOST(CAPACITY / 4 * 3, oct_zone_largest(zone, &mover));
    oct_zone_compact(zone, &mover, OCT_NO_SIZE, NULL);
    check_handles(zone, count);
}

static void room_stays_within_the_limit(void)
{
    oct_zone *zone = make_zone_with(CONTIGUOUS_EXACT, (struct oct_zone_config){.limit = 10000});
    CHECK_AT_MOST(oct_zone_room(zone), 10000);
    for (size_t largest; (largest = oct_zone_largest(zone, NULL)) != OCT_NO_SIZE;) {
        CHECK_AT_MOST(largest, oct_zone_room(zone));
        CHECK(oct_exact_alloc(zone, largest, OCT_FAMILY_POINTER, 0));
    }
    CHECK(!oct_exact_alloc(zone, 0, OCT_FAMILY_POINTER, 0));
}

static void a_full_zone_serves_any_size_up_to_its_largest(void)
{
    oct_zone *zone = make_zone(CONTIGUOUS_EXACT);
    CHECK(oct_exact_alloc(zone, 1000, OCT_FAMILY_POINTER, 0));
    while (oct_exact_alloc(zone, 20, OCT_FAMILY_POINTER, 0))
        continue;
    size_t largest = oct_zone_largest(zone, NULL);
    CHECK(largest == OCT_NO_SIZE || largest < 20);
}

int main(void)
{
    RUN(a_block_keeps_its_size_family_and_tag);
    RUN(a_wrong_block_changes_nothing);
    RUN(a_clone_has_the_contents_and_tag);
    RUN(compaction_gives_the_room_that_was_promised);
    RUN(compaction_makes_room_for_a_block_to_grow);
    RUN(blocks_that_stay_are_not_moved);
    RUN(blocks_that_would_go_count_as_room_but_only_move);
    RUN(room_stays_within_the_limit);
    RUN(a_full_zone_serves_any_size_up_to_its_largest);
}
