/* Pointers, handles and their state, in a zone with room to spare. */
#include "helpers.h"

static const Size sizes[] = {0, 1, 15, 16, 17, 100, 4096, 8191, 8192, 8193, 100001, 3000000};

static void pointers_have_exact_sizes(void)
{
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        Ptr pointer, other;
        CHECK_RESULT(pointer = NewPtr(sizes[i]), noErr);
        CHECK_RESULT(other = NewPtrSys(sizes[i]), noErr);
        CHECK(pointer && other && (uintptr_t)pointer % 16 == 0);
        CHECK_EQUAL(GetPtrSize(pointer), sizes[i]);
        CHECK_EQUAL(GetPtrSize(other), sizes[i]);
        CHECK(PtrZone(pointer) == ApplicationZone() && PtrZone(other) == SystemZone());
        CHECK(is_in_zone(ApplicationZone(), pointer, sizes[i]));
        CHECK(is_in_zone(SystemZone(), other, sizes[i]));
        CHECK_RESULT(DisposePtr(pointer), noErr);
        CHECK_RESULT(DisposPtr(other), noErr);
        CHECK(!IsPointerValid(pointer) && !IsPointerValid(other));
    }
    CHECK(NewPtr(0) != NewPtr(0));
}

static void handles_have_exact_sizes(void)
{
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        Handle handle;
        CHECK_RESULT(handle = NewHandle(sizes[i]), noErr);
        CHECK(handle && *handle && (uintptr_t)*handle % 16 == 0);
        CHECK_EQUAL(GetHandleSize(handle), sizes[i]);
        CHECK_EQUAL(InlineGetHandleSize(handle), sizes[i]);
        CHECK_EQUAL(HGetState(handle), 0);
        CHECK(RecoverHandle(*handle) == handle && HandleZone(handle) == ApplicationZone());
        CHECK(is_in_zone(ApplicationZone(), *handle, sizes[i]));
        HLock(handle);
        CHECK_RESULT(DisposeHandle(handle), noErr);
        CHECK(!IsHandleValid(handle));
    }
}

static void clear_calls_clear(void)
{
    for (size_t i = 0; i < 2 * COUNT_OF(sizes); i++) {
        Size size = sizes[i / 2];
        Handle handles[] = {NewHandleClear(size), NewHandleSysClear(size)};
        Ptr blocks[] = {*handles[0], *handles[1], NewPtrClear(size), NewPtrSysClear(size)};
        for (size_t j = 0; j < COUNT_OF(blocks); j++) {
            CHECK(test_is_zero(blocks[j], (size_t)size));
            memset(blocks[j], 0xFF, (size_t)size);
        }
        CHECK(HandleZone(handles[1]) == SystemZone() && GetZone() == ApplicationZone());
        DisposeHandle(handles[0]);
        DisposeHandle(handles[1]);
        DisposePtr(blocks[2]);
        DisposePtr(blocks[3]);
    }
}

static void pointers_resize_in_place(void)
{
    needs_one_range("a block that may not move grows only within its part");
    Ptr pointer = NewPtr(100000), neighbour = NewPtr(100000);
    test_fill(pointer, 100000, 1);
    CHECK_RESULT(SetPtrSize(pointer, 10), noErr);
    CHECK_EQUAL(GetPtrSize(pointer), 10);
    CHECK_RESULT(SetPtrSize(pointer, 12), noErr);
    CHECK_RESULT(SetPtrSize(pointer, 5000000), memFullErr);
    CHECK(GetPtrSize(pointer) == 12 && test_is_filled(pointer, 10, 1));
    CHECK_RESULT(SetPtrSize(neighbour, 5000000), noErr);
    CHECK_EQUAL(GetPtrSize(neighbour), 5000000);
}

static void handles_keep_contents_and_state_as_they_resize(void)
{
    Handle handle = filled_handle(1, 7);
    HSetState(handle, kHandlePurgeableMask | kHandleIsResourceMask);
    for (Size size = 1; size < 2000000; size *= 3) {
        CHECK_RESULT(SetHandleSize(handle, size * 3), noErr);
        CHECK(test_is_filled(*handle, (size_t)size, 7) && RecoverHandle(*handle) == handle);
        test_fill(*handle, (size_t)size * 3, 7);
    }
    Ptr place = *handle;
    CHECK_RESULT(SetHandleSize(handle, 5), noErr);
    CHECK(*handle == place && is_filled(handle, 5, 7));
    CHECK_EQUAL(HGetState(handle), kHandlePurgeableMask | kHandleIsResourceMask);
}

static void a_locked_handle_never_moves(void)
{
    Handle handle = filled_handle(100, 1), cache = filled_handle(100, 2);
    Ptr place = *handle, cache_place = *cache;
    HPurge(cache);
    HLock(handle);
    Handle above = NewHandle(100);
    HLock(above);
    CHECK(*above > place && *above < place + 100000);
    CHECK_RESULT(SetHandleSize(handle, 104), noErr);
    CHECK_RESULT(SetHandleSize(handle, 100000), memFullErr);
    CHECK_RESULT(MoveHHi(handle), memLockedErr);
    CHECK_RESULT(HLockHi(handle), noErr);
    CHECK_RESULT(EmptyHandle(handle), memPurErr);
    CHECK_RESULT(ReallocateHandle(handle, 5), memPurErr);
    CHECK(*handle == place && GetHandleSize(handle) == 104 && test_is_filled(place, 100, 1));
    /* The zone was never short of room. */
    CHECK(*cache == cache_place);
}

static void state_bits_are_independent_and_not_counted(void)
{
    Handle handle = NewHandle(1);
    HLock(handle);
    CHECK_RESULT(HLock(handle), noErr);
    CHECK_EQUAL(HGetState(handle), -0x80);
    CHECK_RESULT(HPurge(handle), noErr);
    CHECK_RESULT(HUnlock(handle), noErr);
    CHECK_EQUAL(HGetState(handle), 0x40);
    CHECK_RESULT(HSetRBit(handle), noErr);
    CHECK_RESULT(HNoPurge(handle), noErr);
    CHECK_EQUAL(HGetState(handle), 0x20);
    CHECK_RESULT(HClrRBit(handle), noErr);
    CHECK_RESULT(MoveHHi(handle), noErr);
    CHECK_EQUAL(HGetState(handle), 0);
    CHECK_RESULT(HSetState(handle, -1), noErr);
    CHECK_EQUAL((UInt8)HGetState(handle), 0xE0);
    HSetState(handle, 0x1F);
    HLockHi(handle);
    CHECK_EQUAL((UInt8)HGetState(handle), 0x80);
}

static void empty_handles_are_refilled(void)
{
    Handle handle = NewEmptyHandleSys();
    CHECK(handle && !*handle && HandleZone(handle) == SystemZone());
    CHECK_RESULT(EmptyHandle(handle), noErr);
    CHECK_RESULT(ReallocateHandle(handle, 30), noErr);
    CHECK(GetHandleSize(handle) == 30 && is_in_zone(SystemZone(), *handle, 30));
    HSetState(handle, 0x60);
    CHECK_RESULT(ReallocHandle(handle, 30000), noErr);
    CHECK(GetHandleSize(handle) == 30000 && HGetState(handle) == 0);
    CHECK_RESULT(EmptyHandle(handle), noErr);
    CHECK(!*handle);
    CHECK_RESULT(DisposeHandle(handle), noErr);
    CHECK_RESULT(DisposeHandle(NewEmptyHandle()), noErr);
}

static void disposed_master_pointers_are_harmless_and_reused_oldest_first(void)
{
    Handle handles[64];
    for (size_t i = 0; i < COUNT_OF(handles); i++)
        handles[i] = NewHandle(8);
    for (size_t i = COUNT_OF(handles); i-- > 0;) {
        DisposeHandle(handles[i]);
        CHECK(!*handles[i]);
        *handles[i] = NULL;
    }
    CHECK(IsHeapValid());
    for (size_t i = COUNT_OF(handles); i-- > 0;)
        CHECK(NewHandle(8) == handles[i]);
}

/* New ones come first, and make the queue grow wherever it has got to. */
static void more_masters_keep_that_order(void)
{
    Handle handles[64];
    for (size_t turn = 0; turn < 100; turn++)
        DisposeHandle(NewHandle(8));
    for (size_t i = 0; i < COUNT_OF(handles); i++)
        handles[i] = NewHandle(8);
    for (size_t i = 0; i < COUNT_OF(handles); i++)
        DisposeHandle(handles[i]);
    MoreMasterPointers(1000);
    CHECK(IsHeapValid());
    for (size_t i = 0; i < 1000; i++)
        NewHandle(8);
    for (size_t i = 0; i < COUNT_OF(handles); i++)
        CHECK(NewHandle(8) == handles[i]);
}

static void more_masters_obeys_the_zone(void)
{
    THz zone = GetZone();
    CHECK(zone->moreMast == 64 && SystemZone()->moreMast == 32);
    long before = FreeMem();
    zone->moreMast = 2048;
    CHECK_RESULT(MoreMasters(), noErr);
    zone->moreMast = 64;
    CHECK_RESULT(MoreMasterPointers(2048), noErr);
    CHECK_RESULT(MoreMasterPointers(0), noErr);
    CHECK_RESULT(MoreMasterPointers(0xFFFFFFFF), memFullErr);
    long after = FreeMem();
    CHECK(after < before);
    for (int i = 0; i < 4096; i++)
        CHECK(NewEmptyHandle());
    CHECK_EQUAL(FreeMem(), after);
}

static void other_calls_move_nothing_while_there_is_room(void)
{
    Handle first = NewHandle(50000), handle = NewHandle(50000), other = NewHandle(10);
    Ptr place = *handle;
    DisposeHandle(first);
    for (Size size = 1; size < 3000000; size *= 2) {
        SetPtrSize(NewPtr(size), size * 4);
        SetHandleSize(other, size);
        ReserveMem(size);
        MoreMasters();
    }
    CHECK(*handle == place);
}

static void temporary_memory_has_its_own_budget(void)
{
    set_option("mac_heap", "256K");
    set_option("mac_temp_heap", "4M");
    OSErr result = 1;
    Size grow = 1;
    long answer = 0, before = TempFreeMem();
    CHECK(Gestalt(gestaltOSAttr, &answer) == noErr && answer == 0x70);
    CHECK_EQUAL(Gestalt(0, &answer), gestaltUndefSelectorErr);
    CHECK(!NewHandle(1000000) && before > 4000000 && before <= 4 << 20);

    Handle handle = TempNewHandle(1000000, &result);
    CHECK(handle && result == noErr && MFFreeMem() <= before - 1000000);
    CHECK(RecoverHandle(*handle) == handle && HandleZone(handle) != ApplicationZone());
    TempHLock(handle, &result);
    CHECK(HGetState(handle) < 0);
    TempHUnlock(handle, NULL);
    CHECK_RESULT(SetHandleSize(handle, 2000000), noErr);
    CHECK(!TempNewHandle(3000000, &result) && result == memFullErr);
    TempDisposeHandle(handle, &result);
    CHECK(result == noErr && TempFreeMem() == before);
    CHECK(TempNewHandle(TempMaxMem(&grow), NULL) && grow == 0 && !TempTopMem());
}

static void some_calls_keep_the_result_code(void)
{
    char bytes[4] = "abc";
    test_need_whole_maps();
    CHECK_KEEPS(CHECK(ApplicZone() == LMGetApplZone() && SystemZone() == LMGetSysZone()));
    CHECK_KEEPS(CHECK(LMGetTheZone() == ApplicationZone() && !GZSaveHnd() && !LMGetGZRootHnd()));
    CHECK_KEEPS(CHECK(GetApplLimit() == LMGetHeapEnd() && LMGetCurStackBase() > bytes));
    CHECK_KEEPS(BlockMove(bytes, bytes + 1, 2));
    CHECK_KEEPS(BlockZero(bytes, 1));
    CHECK_KEEPS(CHECK(HoldMemory(bytes, 4) == noErr && UnlockMemory(bytes, 4) == noErr));
    CHECK_KEEPS(CHECK(StripAddress(bytes) == bytes && SetA5(SetCurrentA5()) == 0));
    CHECK_KEEPS(CHECK(!IsHandleValid(NULL) && !IsPointerValid(bytes) && CheckAllHeaps()));
    CHECK_KEEPS(oct_free(oct_malloc(100)));
    CHECK_KEEPS(MemError());
}

static void low_memory_globals_are_variables(void)
{
    CHECK(TheZone == ApplicationZone());
    CHECK(!NewPtr(-1) && MemErr == memFullErr && LMGetMemErr() == memFullErr);
    MemErr = noErr;
    CHECK_EQUAL(MemError(), noErr);
    TheZone = SystemZone();
    CHECK(PtrZone(NewPtr(1)) == SystemZone());
    LMSetTheZone(ApplicationZone());
    CHECK(GetZone() == ApplicationZone());
}

static void the_application_limit_is_remembered_and_clamped(void)
{
    Ptr end = GetApplLimit();
    long free = FreeMem();
    CHECK(end == ApplicationZone()->bkLim && end == TopMem());
    CHECK_RESULT(SetApplLimit(end - 65536), noErr);
    CHECK_RESULT(MaxApplZone(), noErr);
    CHECK(GetApplLimit() == end - 65536 && FreeMem() == free);
    CHECK_RESULT(SetApplLimit((Ptr)16), noErr);
    CHECK(LMGetApplLimit() == end);
}

int main(void)
{
    RUN(pointers_have_exact_sizes);
    RUN(handles_have_exact_sizes);
    RUN(clear_calls_clear);
    RUN(pointers_resize_in_place);
    RUN(handles_keep_contents_and_state_as_they_resize);
    RUN(a_locked_handle_never_moves);
    RUN(state_bits_are_independent_and_not_counted);
    RUN(empty_handles_are_refilled);
    RUN(disposed_master_pointers_are_harmless_and_reused_oldest_first);
    RUN(more_masters_keep_that_order);
    RUN(more_masters_obeys_the_zone);
    RUN(other_calls_move_nothing_while_there_is_room);
    RUN(temporary_memory_has_its_own_budget);
    RUN(some_calls_keep_the_result_code);
    RUN(low_memory_globals_are_variables);
    RUN(the_application_limit_is_remembered_and_clamped);
    return 0;
}
