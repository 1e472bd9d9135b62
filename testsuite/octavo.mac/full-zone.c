/* Finite heaps: their figures, and compaction, purging and grow-zone functions when they fill. */
#include "helpers.h"

#include <setjmp.h>

#define HEAP ((Size)4 << 20)

static Handle handles[20000];
static Handle reserve, saved;
static int calls;

static void the_default_heap_is_large_and_costs_nothing(void)
{
    if (OCT_OS_WINDOWS && sizeof(void *) == 4 && test_is_checking())
        test_unsupported("checking wants 1G in one piece, and the heap is halved without it");
    size_t before = test_resident_bytes();
    long free = FreeMem(), size = ApplicationZone()->bkLim - (Ptr)ApplicationZone();
    long expected = sizeof(void *) > 4 ? 1L << 30 : 1L << 28;
    CHECK(free <= size && free > expected / 100 * 99 && free < expected / 100 * 101);
    CHECK(size / (test_is_checking() ? 4 : 1) < expected / 100 * 101); /* room for red zones */
    CHECK(NewPtr(100) && NewHandle(100) && NewPtrSys(100) && TempNewHandle(100, NULL));
    CHECK_AT_MOST(test_resident_bytes() - before, 2 * MIB);
}

static void the_other_zones_follow_mac_heap(void)
{
    set_option("mac_heap", "2M");
    CHECK(TempFreeMem() > 1800 << 10 && TempFreeMem() <= 2 << 20);
    CHECK(FreeMemSys() > 200 << 10 && FreeMemSys() <= 256 << 10);
}

static void unless_they_have_sizes_of_their_own(void)
{
    set_option("mac_heap", "2M");
    set_option("mac_temp_heap", "16M");
    set_option("mac_system_heap", "4M");
    CHECK(TempFreeMem() > 15 << 20 && FreeMemSys() > 3 << 20 && FreeMem() <= 2 << 20);
}

static void asking_does_not_use_up_the_last_block(void)
{
    Ptr last = NULL;
    set_option("mac_heap", "2M");
    for (Ptr pointer; (pointer = NewPtr(4000));)
        last = pointer;
    DisposePtr(last);
    CHECK(FreeMem() >= 4000 && MaxBlock() >= 4000 && PurgeSpaceContiguous() >= 4000);
    CHECK(NewPtr(4000));
}

static void figures_never_pass_max_size(void)
{
    if (sizeof(void *) == 4)
        test_unsupported("the address space is too small");
    set_option("mac_low", "0");
    set_option("mac_heap", "5G");
    CHECK(FreeMem() == maxSize && MaxBlock() == maxSize && CompactMem(maxSize) == maxSize);
    CHECK(NewPtr(maxSize) && NewPtr(maxSize));
    for (int i = 0; i < 100; i++)
        handles[i] = filled_handle(20000, 1);
    CHECK(RecoverHandle(*handles[99]) == handles[99]);
}

static void allocation_ends_with_mem_full_err(void)
{
    static void *pointers[COUNT_OF(handles)];
    set_option("mac_heap", "4M");
    THz zone = GetZone();
    long before = FreeMem();
    size_t count = 0;
    while ((pointers[count] = NewPtr(1000))) {
        CHECK(is_in_zone(zone, pointers[count++], 1000));
        CHECK_EQUAL(zone->zcbFree, FreeMem());
    }
    CHECK(MemError() == memFullErr && count > 3500 && FreeMem() < HEAP / 8);
    CHECK(MaxBlock() < 1000);
    while (count > 0)
        DisposePtr(pointers[--count]);
    CHECK(FreeMem() == before && zone->zcbFree == before);
}

static void no_request_within_max_block_fails(void)
{
    set_option("mac_heap", "1M");
    CHECK(NewPtr(2000));
    while (NewPtr(500))
        continue;
    CHECK(MaxBlock() < 500);
}

static void the_largest_block_can_be_had(void)
{
    set_option("mac_heap", "4M");
    for (int round = 0; round < 2; round++) {
        Handle whole = NewHandle(MaxBlock());
        CHECK(whole && GetHandleSize(whole) > HEAP / 10 * 9);
        DisposeHandle(whole);
    }
    size_t count = fill_zone(handles, COUNT_OF(handles), 3000);
    HLock(handles[count / 2 + 1 - count / 2 % 2]);
    for (size_t i = 0; i < count; i += 2)
        DisposeHandle(handles[i]);
    Ptr place = *handles[1];
    long largest = MaxBlock();
    CHECK(largest > HEAP / 8 && largest <= FreeMem() && *handles[1] == place);
    CHECK(!NewPtr(largest + 1) && NewPtr(largest));
}

static void compaction_gathers_the_gaps(void)
{
    static const Size sizes[] = {256, 257, 1000, 4097, 8192, 8193, 30000, 150000, HEAP / 10};
    set_option("mac_heap", "4M");
    for (size_t s = 0; s < COUNT_OF(sizes); s++) {
        size_t count = fill_zone(handles, COUNT_OF(handles), sizes[s]);
        for (size_t i = s % 2; i < count; i += 2)
            DisposeHandle(handles[i]);
        Ptr large = NewPtr(HEAP / 10 * 4);
        CHECK(large);
        memset(large, 0, (size_t)HEAP / 10 * 4);
        for (size_t i = 1 - s % 2; i < count; i += 2) {
            CHECK(is_filled(handles[i], sizes[s], i));
            DisposeHandle(handles[i]);
        }
        DisposePtr(large);
    }
}

static void a_handle_grows_to_fill_the_zone(void)
{
    set_option("mac_heap", "4M");
    Handle above = filled_handle(50000, 1), handle = filled_handle(HEAP / 2, 2);
    Handle below = filled_handle(50000, 3);
    CHECK_RESULT(SetHandleSize(handle, HEAP / 10 * 9), noErr);
    CHECK(test_is_filled(*handle, HEAP / 2, 2));
    CHECK(is_filled(above, 50000, 1) && is_filled(below, 50000, 3));
    HPurge(handle);
    CHECK_RESULT(SetHandleSize(handle, HEAP), memFullErr);
    CHECK_RESULT(ReallocateHandle(handle, HEAP), memFullErr);
    CHECK(GetHandleSize(handle) == HEAP / 10 * 9 && test_is_filled(*handle, HEAP / 2, 2));
}

static void a_locked_handle_grows_wherever_a_pointer_would(void)
{
    needs_one_range("a block that may not move grows only within its part");
    static const Size sizes[] = {0, 100, 200, 1000, 1100, 20000, 40000, 1000000, 1010000};
    for (size_t from = 0; from < COUNT_OF(sizes); from++) {
        for (size_t to = from + 1; to < COUNT_OF(sizes); to++) {
            Ptr pointer = NewPtr(sizes[from]);
            CHECK_RESULT(SetPtrSize(pointer, sizes[to]), noErr);
            DisposePtr(pointer);

            Handle handle = filled_handle(sizes[from], 1);
            HLock(handle);
            Ptr place = *handle;
            CHECK_RESULT(SetHandleSize(handle, sizes[to]), noErr);
            CHECK(*handle == place && test_is_filled(place, (size_t)sizes[from], 1));
            DisposeHandle(handle);
        }
    }
}

static void its_movable_neighbours_make_way(void)
{
    set_option("mac_heap", "64M");
    for (size_t i = 0; i < 100; i++)
        handles[i] = filled_handle(3000, i);
    HLock(handles[50]);
    Ptr place = *handles[50];
    for (Size size = 3000; size < 1 << 20; size += 50000)
        CHECK_RESULT(SetHandleSize(handles[50], size), noErr);
    CHECK(*handles[50] == place && test_is_filled(place, 3000, 50));
    for (size_t i = 0; i < 100; i++)
        CHECK(i == 50 || is_filled(handles[i], 3000, i));
}

static void a_neighbour_that_made_way_can_grow_too(void)
{
    set_option("mac_heap", "64M");
    for (size_t i = 0; i < 8; i++)
        handles[i] = filled_handle(100, i);
    for (size_t i = 0; i < 8; i++) {
        HLock(handles[i]);
        Ptr place = *handles[i];
        CHECK_RESULT(SetHandleSize(handles[i], 20000), noErr);
        CHECK(*handles[i] == place && test_is_filled(place, 100, i));
    }
}

/* Compaction has packed the handles against the zone's end, so all the room is below them. */
static void they_make_way_downward_too(void)
{
    set_option("mac_heap", "4M");
    for (size_t i = 0; i < 100; i++)
        handles[i] = filled_handle(3000, i);
    CompactMem(maxSize);
    HLock(handles[10]);
    Ptr place = *handles[10];
    CHECK_RESULT(SetHandleSize(handles[10], 250000), noErr);
    CHECK(*handles[10] == place && test_is_filled(place, 3000, 10));
    for (size_t i = 0; i < 100; i++)
        CHECK(i == 10 || is_filled(handles[i], 3000, i));
}

static void room_taken_ahead_of_growth_is_given_back(void)
{
    static const char bytes[100];
    set_option("mac_heap", "1M");
    long free = FreeMem();
    size_t count = 0;
    while ((handles[count] = NewHandle(2000)) &&
           PtrAndHand(bytes, handles[count], sizeof bytes) == noErr)
        count++;
    /* While there is plenty of room, the engine rounds this size to 2,560; growth takes 4,096. */
    CHECK_AT_MOST(free / 2600, count);
    CHECK(CheckAllHeaps());
}

/* The program on which doubling is worst: each handle stops just past a power of two. */
static void that_room_is_small_beside_the_heap(void)
{
    set_option("mac_heap", "64M");
    for (Size size = 1 << 10; size <= 8 << 20; size *= 2) {
        Handle handle = NewHandle(size / 2);
        long free = FreeMem() + size / 2;
        CHECK_RESULT(SetHandleSize(handle, size), noErr);
        CHECK_AT_MOST(free - FreeMem(), size + (size < 64 << 10 ? size : 64 << 10) + 4096);
        DisposeHandle(handle);
    }
}

static void note_purge(Handle handle)
{
    CHECK(GetHandleSize(handle) == 100000 && IsHandleValid(handle));
    calls++;
    HNoPurge(handle);
    LMSetMemErr(paramErr);
}

static size_t count_empty(size_t count)
{
    size_t empty = 0;
    for (size_t i = 0; i < count; i++)
        empty += !*handles[i];
    return empty;
}

static size_t fill_with_purgeables(void)
{
    set_option("mac_heap", "4M");
    /* The one that is to be locked goes to the very top, where it splits nothing. */
    Handle top = filled_handle(100000, 0);
    CompactMem(maxSize);
    size_t count = 1 + fill_zone(handles + 1, COUNT_OF(handles) - 1, 100000);
    handles[0] = top;
    test_fill(*handles[1], 100000, 1);
    for (size_t i = 2; i < count; i++)
        HPurge(handles[i]);
    HSetState(handles[0], -1);
    GetZone()->purgeProc = NewPurgeUPP(note_purge);
    return count;
}

static void only_as_much_is_purged_as_is_needed(void)
{
    size_t count = fill_with_purgeables();
    CHECK_RESULT(CHECK(NewHandle(500000)), noErr);
    CHECK(calls >= 4 && calls <= 5 && count_empty(count) == (size_t)calls);
    CHECK_RESULT(CHECK(!NewPtr(HEAP)), memFullErr);
    CHECK_EQUAL(count_empty(count), count - 2);
    CHECK(is_filled(handles[0], 100000, 0) && is_filled(handles[1], 100000, 1));
    ReallocateHandle(handles[2], 100000);
    CHECK_EQUAL(HGetState(handles[2]), 0);
    EmptyHandle(handles[2]);
    CHECK_EQUAL(calls, count - 1);
}

/* Counts the work that a full cache does, as the handles that it moves and purges. */
static void a_large_full_cache_is_not_compacted_over_and_over(void)
{
    static Ptr places[COUNT_OF(handles)];
    size_t count = 0, moved = 0, rounds = 300;
    if (oct_is_checking())
        test_unsupported("the checking build would fill the whole zone");
    set_option("mac_heap", "200M");
    while ((handles[count] = NewHandle((Size)test_random_below(40000))))
        CHECK(++count < COUNT_OF(handles));
    for (size_t i = 0; i < count; i++) {
        HPurge(handles[i]);
        places[i] = *handles[i];
    }
    for (size_t round = 0; round < rounds; round++) {
        size_t victim = test_random_below(count);
        DisposeHandle(handles[victim]);
        CHECK((handles[victim] = NewHandle((Size)test_random_below(40000))));
        HPurge(handles[victim]);
        for (size_t i = 0; i < count; i++) {
            moved += *handles[i] && *handles[i] != places[i];
            places[i] = *handles[i];
        }
    }
    CHECK_AT_MOST(moved, count + 20 * rounds);
    CHECK_AT_MOST(count_empty(count), rounds);
}

static Size lengths[COUNT_OF(handles)];

static size_t crowd_the_zone(const char *capacity)
{
    size_t count = 0;
    if (oct_is_checking())
        test_unsupported("the checking build would fill the whole zone");
    set_option("mac_heap", capacity);
    MoreMasterPointers(COUNT_OF(handles));
    while ((handles[count] = NewHandle(lengths[count] = (Size)test_random_below(40000)))) {
        test_fill(*handles[count], (size_t)lengths[count], count);
        CHECK(++count < COUNT_OF(handles));
    }
    return count;
}

/* Replaces a random handle, with one of any size that leaves `spare` of MaxBlock. */
static void replace_one(size_t count, Size spare)
{
    size_t i = test_random_below(count);
    CHECK(!handles[i] || is_filled(handles[i], lengths[i], i));
    DisposeHandle(handles[i]);
    lengths[i] = (Size)test_random_below(40000);
    handles[i] = lengths[i] + spare <= MaxBlock() ? filled_handle(lengths[i], i) : NULL;
}

/* Sliding alone moves about 30 handles a round here. */
static void nor_is_one_with_nothing_to_purge(void)
{
    needs_one_range("compaction works part by part");
    static Ptr places[COUNT_OF(handles)];
    size_t count = crowd_the_zone("100M"), moved = 0, rounds = 1000;
    for (size_t round = 0; round <= rounds; round++) {
        replace_one(count, 256 << 10);
        for (size_t i = 0; i < count; i++) {
            Ptr place = handles[i] ? *handles[i] : NULL;
            moved += round > 0 && place != places[i];
            places[i] = place;
        }
    }
    CHECK_AT_MOST(moved, 15 * rounds);
    CHECK(CheckAllHeaps());
}

/* The program on which trading holes is worst: it could spend the one stretch that is long enough.
 */
static void max_block_holds_among_locked_handles(void)
{
    size_t count = crowd_the_zone("16M");
    for (size_t i = 0; i < count; i += 40)
        HLock(handles[i]);
    for (int round = 0; round < 5000; round++)
        replace_one(count, 0);
    CHECK(CheckAllHeaps());
}

/* The program on which purging first is worst: one large request among scattered small handles. */
static void a_large_request_does_not_cost_the_whole_cache(void)
{
    needs_one_range("compaction works part by part");
    if (oct_is_checking())
        test_unsupported("the checking build would fill the whole zone");
    set_option("mac_heap", "64M");
    size_t count = fill_zone(handles, COUNT_OF(handles), 4000);
    test_shuffle((void **)handles, count);
    for (size_t i = 0; i < count; i++)
        HPurge(handles[i]);
    CHECK(NewPtr(1 << 20));
    CHECK_AT_MOST(count_empty(count), count / 16);
}

static void explicit_purges_and_their_forecasts(void)
{
    size_t count = fill_with_purgeables();
    long total, contiguous;
    Size grow = 1;
    PurgeSpace(&total, &contiguous);
    CHECK(total == PurgeSpaceTotal() && contiguous == PurgeSpaceContiguous());
    CHECK(CompactMem(maxSize) < 100000 && calls == 0);
    CHECK_RESULT(PurgeMem(150000), noErr);
    CHECK(calls >= 1 && calls <= 2);
    CHECK_EQUAL(MaxMem(&grow), contiguous);
    CHECK(grow == 0 && FreeMem() == total && count_empty(count) == count - 2);
    HPurge(handles[1]);
    CHECK_RESULT(PurgeMem(maxSize), memFullErr);
    CHECK(!*handles[1] && *handles[0]);
}

static void reserve_mem_clears_room(void)
{
    fill_with_purgeables();
    CHECK_RESULT(ReserveMem(300000), noErr);
    int purged = calls;
    CHECK(purged > 0 && FreeMem() >= 300000 && NewPtr(300000) && calls == purged);
    CHECK_RESULT(ReserveMem(HEAP), memFullErr);
}

static long release_reserve(Size needed)
{
    calls++;
    saved = GZSaveHnd();
    CHECK(needed >= 100000);
    /* This fails, and must not come back here. */
    CHECK(!NewHandle(HEAP));
    if (!*reserve || reserve == saved)
        return 0;
    HPurge(reserve);
    return 1;
}

static void the_grow_zone_function_comes_last(void)
{
    set_option("mac_heap", "4M");
    reserve = NewHandle(HEAP / 4);
    size_t count = fill_zone(handles, COUNT_OF(handles), 100000);
    SetGrowZone(NewGrowZoneUPP(release_reserve));
    CHECK(GetGrowZone() == release_reserve && GetZone()->gzProc == release_reserve);

    HPurge(handles[count - 1]);
    CHECK(NewHandle(100000) && calls == 0);
    CHECK_RESULT(SetHandleSize(reserve, HEAP / 2), memFullErr);
    CHECK(calls == 1 && saved == reserve && *reserve && !GZSaveHnd());
    CHECK_RESULT(CHECK(NewPtr(200000)), noErr);
    CHECK(calls == 2 && !saved && !*reserve);
    CHECK_RESULT(CHECK(!NewHandle(HEAP / 2)), memFullErr);
    CHECK_EQUAL(calls, 3);
}

static long dispose_of_one(Size needed)
{
    (void)needed;
    DisposeHandle(handles[calls++]);
    return 1;
}

static void it_is_called_for_as_long_as_it_helps(void)
{
    set_option("mac_heap", "4M");
    fill_zone(handles, COUNT_OF(handles), 4000);
    SetGrowZone(dispose_of_one);
    CHECK(NewPtr(HEAP / 4) && calls >= 250 && calls <= HEAP / 4 / 4000);
}

static long boast(Size needed)
{
    calls++;
    return needed;
}

static jmp_buf escape;

static long jump_away(Size needed)
{
    (void)needed;
    longjmp(escape, ++calls);
}

static void it_may_lie_or_never_return(void)
{
    set_option("mac_heap", "4M");
    SetGrowZone(jump_away);
    (void)setjmp(escape);
    if (calls < 3)
        CHECK(NewPtr(HEAP));
    SetGrowZone(boast);
    CHECK(!NewPtr(HEAP) && calls > 4 && calls < 1000 && NewHandle(100));
}

static long dispose_of_saved(Size needed)
{
    DisposeHandle(GZSaveHnd());
    DisposeHandle(reserve);
    return needed;
}

static void it_may_even_dispose_of_the_handle_in_hand(void)
{
    set_option("mac_heap", "4M");
    reserve = NewHandle(HEAP / 2);
    Handle handle = NewHandle(HEAP / 3);
    SetGrowZone(dispose_of_saved);
    CHECK_EQUAL(HandAndHand(handle, handle), memWZErr);
    CHECK(CheckAllHeaps() && FreeMem() > HEAP / 10 * 9);
}

static void the_fail_option_reaches_the_program(void)
{
    if (!oct_is_checking())
        test_unsupported("only the checking build injects failures");
    Handle cache = NewHandle(10);
    HPurge(cache);
    oct_set_serial(100);
    set_option("fail", "101");
    CHECK(NewPtr(10));
    CHECK_RESULT(CHECK(!NewHandle(10)), memFullErr);
    CHECK(NewHandle(10) && *cache);
}

int main(void)
{
    RUN(the_default_heap_is_large_and_costs_nothing);
    RUN(the_other_zones_follow_mac_heap);
    RUN(unless_they_have_sizes_of_their_own);
    RUN(asking_does_not_use_up_the_last_block);
    RUN(figures_never_pass_max_size);
    RUN(allocation_ends_with_mem_full_err);
    RUN(no_request_within_max_block_fails);
    RUN(the_largest_block_can_be_had);
    RUN(compaction_gathers_the_gaps);
    RUN(a_handle_grows_to_fill_the_zone);
    RUN(a_locked_handle_grows_wherever_a_pointer_would);
    RUN(its_movable_neighbours_make_way);
    RUN(a_neighbour_that_made_way_can_grow_too);
    RUN(they_make_way_downward_too);
    RUN(room_taken_ahead_of_growth_is_given_back);
    RUN(that_room_is_small_beside_the_heap);
    RUN(a_large_full_cache_is_not_compacted_over_and_over);
    RUN(nor_is_one_with_nothing_to_purge);
    RUN(max_block_holds_among_locked_handles);
    RUN(a_large_request_does_not_cost_the_whole_cache);
    RUN(only_as_much_is_purged_as_is_needed);
    RUN(explicit_purges_and_their_forecasts);
    RUN(reserve_mem_clears_room);
    RUN(the_grow_zone_function_comes_last);
    RUN(it_is_called_for_as_long_as_it_helps);
    RUN(it_may_lie_or_never_return);
    RUN(it_may_even_dispose_of_the_handle_in_hand);
    RUN(the_fail_option_reaches_the_program);
    return 0;
}
