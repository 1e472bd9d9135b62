/* Scrambling, purging always, the heap check and the heap dump. */
#include "helpers.h"

#include <unistd.h>

static bool is_poisoned(const char *place, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if ((unsigned char)place[i] != 0xDB)
            return false;
    return true;
}

/* Makes the call of that number among those that may move memory; false if there are no more. */
static bool make_moving_call(int number, Handle other)
{
    Handle copy = other;
    switch (number) {
    case 0:
        return NewPtr(100);
    case 1:
        return NewPtrSysClear(100);
    case 2:
        return NewHandle(100);
    case 3:
        return NewEmptyHandle();
    case 4:
        return TempNewHandle(100, NULL);
    case 5:
        return HandToHand(&copy) == noErr;
    case 6:
        return PtrToHand("a", &copy, 1) == noErr;
    case 7:
        return PtrToXHand("a", other, 1) == noErr;
    case 8:
        return PtrAndHand("a", other, 1) == noErr;
    case 9:
        return HandAndHand(other, other) == noErr;
    case 10:
        return Munger(other, 0, "a", 1, NULL, 0) == 0;
    case 11:
        return CompactMem(maxSize);
    case 12:
        return MaxMem(NULL);
    case 13:
        SetHandleSize(other, 1000);
        return true;
    case 14:
        ReallocateHandle(other, 10);
        return true;
    case 15:
        MoreMasters();
        return true;
    case 16:
        ReserveMem(100);
        return true;
    case 17:
        MoveHHi(other);
        return true;
    case 18:
        HLockHi(other);
        return true;
    default:
        return false;
    }
}

static void scrambling_moves_every_unlocked_handle(void)
{
    set_option("mac_scramble", "1");
    Handle other = text_handle("other"), locked = filled_handle(100, 3), system = NewHandleSys(8);
    Handle handles[] = {filled_handle(100, 0), filled_handle(20000, 1), filled_handle(0, 2)};
    HLock(locked);
    Ptr locked_place = *locked;
    int number = 0;
    for (;; number++) {
        Ptr places[] = {*handles[0], *handles[1], *handles[2], *system};
        if (!make_moving_call(number, other))
            break;
        for (size_t i = 0; i < COUNT_OF(handles); i++)
            CHECK(*handles[i] != places[i]);
        CHECK(*system != places[3] && *locked == locked_place);
        CHECK(is_filled(handles[0], 100, 0) && is_filled(handles[1], 20000, 1));
        if (!oct_is_checking())
            CHECK(is_poisoned(places[0], 100) && is_poisoned(places[1], 20000));
    }
    CHECK(number == 19 && CheckAllHeaps());
}

static void scrambling_moves_the_handle_in_hand(void)
{
    set_option("mac_scramble", "1");
    Handle handle = filled_handle(100, 1);
    static const Size sizes[] = {100, 90, 91, 30000, 90};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        Ptr place = *handle;
        SetHandleSize(handle, sizes[i]);
        CHECK(*handle != place && test_is_filled(*handle, 90, 1));
    }
}

static void scrambling_does_not_copy_a_block_that_is_new(void)
{
    if (oct_is_checking())
        test_unsupported("the checking build fills new blocks");
    set_option("mac_scramble", "1");
    size_t before = test_resident_bytes();
    Handle handle = NewHandle(MaxBlock() / 3);
    SetHandleSize(handle, 5120);
    SetHandleSize(handle, MaxBlock() / 3);
    SetHandleSize(handle, 5120);
    EmptyHandle(handle);
    ReallocateHandle(handle, MaxBlock() / 3);
    CHECK_EQUAL(MemError(), noErr);
    CHECK_AT_MOST(test_resident_bytes(), before + 24 * MIB);
}

static void other_calls_do_not_scramble(void)
{
    set_option("mac_scramble", "1");
    Handle handle = NewHandle(10), other = NewHandle(10);
    Ptr pointer = NewPtr(10), place = *handle;
    HLock(other);
    HUnlock(other);
    BlockMove(*other, pointer, GetHandleSize(other));
    EmptyHandle(other);
    DisposeHandle(other);
    DisposePtr(pointer);
    PurgeMem(FreeMem() - MaxBlock());
    CHECK(*handle == place);
}

static void an_old_place_stays_poisoned_and_counts_as_free(void)
{
    if (oct_is_checking())
        test_unsupported("the checking build has its own quarantine");
    set_option("mac_scramble", "1");
    Handle handle = filled_handle(100, 1);
    Ptr place = *handle;
    long free = FreeMem();
    for (int i = 0; i < 100; i++) {
        DisposeHandle(filled_handle(100, 2));
        CHECK(is_poisoned(place, 100) && !RecoverHandle(place));
        CHECK(FreeMem() == free && GetZone()->zcbFree == free);
    }
    place = *handle;
    SetHandleSize(handle, 1000);
    CHECK(is_poisoned(place, 100) && NewPtr(MaxBlock()));
}

static void purging_always_spares_the_handles_in_hand(void)
{
    Handle cache = NewHandleSys(10), source = text_handle("source"), target = text_handle("");
    HPurge(cache);
    HPurge(source);
    HPurge(target);
    set_option("mac_purge", "1");
    CHECK_EQUAL(HandAndHand(source, target), noErr);
    CHECK(!*cache && *source && holds_text(target, "source"));
    HLock(target);
    CHECK(NewPtr(1) && !*source && *target);
}

static void the_check_finds_a_damaged_master_pointer(void)
{
    Handle handle = NewHandle(10), system = NewHandleSys(10), other = NewHandleSys(10);
    *system = *other;
    CHECK(IsHeapValid() && !CheckAllHeaps() && !IsHandleValid(system) && IsHandleValid(other));
    *handle += 2;
    CHECK(!IsHeapValid());
}

static void dump_application_zone(void)
{
    oct_mac_dump(ApplicationZone(), STDERR_FILENO);
}

static void dump_all_zones(void)
{
    oct_mac_dump(NULL, STDERR_FILENO);
}

static void the_dump_lists_each_block(void)
{
    char line[100];
    set_option("mac_scramble", "1");
    Handle handle = NewHandle(1234);
    Ptr pointer = NewPtr(77);
    NewPtrSys(1);
    HSetState(handle, (SInt8)(kHandleLockedMask | kHandlePurgeableMask));
    const char *dump = test_stderr_of(dump_application_zone);
    snprintf(line, sizeof line, "%p       1234 handle %p locked purgeable\n", (void *)*handle,
             (void *)handle);
    CHECK(strstr(dump, line));
    snprintf(line, sizeof line, "%p         77 pointer\n", (void *)pointer);
    CHECK(strstr(dump, line) && strstr(dump, " 1234 bytes in 1 blocks\n"));
    CHECK(strstr(dump, "Mac application zone") && !strstr(dump, "Mac system zone"));
    CHECK(strstr(test_stderr_of(dump_all_zones), "Mac system zone"));
}

static void say_hello(void)
{
    DebugStr((ConstStr255Param) "\005hello world");
}

static void debug_str_prints_a_pascal_string(void)
{
    CHECK(strcmp(test_stderr_of(say_hello), "DebugStr: hello\n") == 0);
}

int main(void)
{
    RUN(scrambling_moves_every_unlocked_handle);
    RUN(scrambling_moves_the_handle_in_hand);
    RUN(scrambling_does_not_copy_a_block_that_is_new);
    RUN(other_calls_do_not_scramble);
    RUN(an_old_place_stays_poisoned_and_counts_as_free);
    RUN(purging_always_spares_the_handles_in_hand);
    RUN(the_check_finds_a_damaged_master_pointer);
    RUN(the_dump_lists_each_block);
    RUN(debug_str_prints_a_pascal_string);
    return 0;
}
