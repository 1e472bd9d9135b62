/* Finite heaps: their figures, and compaction, purging and grow-zone functions when they fill. */
#include "helpers.h"

#include <setjmp.h>

#define HEAP ((Size)4 << 20)

static Handle handles[20000];
static Handle reserve, saved;
static int calls;

static void the_default_heap_is_large_and_costs_nothing(void)
{
    size_t before = test_resident_bytes();
    long free = FreeMem(), size = ApplicationZone()->bkLim - (Ptr)ApplicationZone();
    long expected = sizeof(void *) > 4 ? 1L << 30 : 1L << 28;
    CHECK(free <= size && free > expected / 100 * 99 && size < expected / 100 * 101);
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
    size_t count = fill_zone(handles, COUNT_OF(handles), 100000);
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
    CHECK(NewPtr(HEAP / 4) && calls >= 250 && calls < 260);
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
