/* Bad input gets its result code and changes nothing. The checking build reports some of it too. */
#include "helpers.h"

#include <limits.h>
#include <sys/mman.h>

static size_t reports[OCT_ERROR_LEAK + 1];

static int count_report(enum oct_error error, const void *address)
{
    (void)address;
    reports[error]++;
    return 1;
}

/* Checks for one report of that kind, in the checking build only. */
#define CHECK_REPORTED(call, code, error)                                                          \
    (reports[error] = 0, CHECK_RESULT(call, code), CHECK_EQUAL(reports[error], oct_is_checking()))

static void check_every_call_refuses(Handle bad, OSErr code)
{
    static void (*const calls[])(Handle) = {HLock,    HUnlock,  HPurge,  HNoPurge,
                                            HSetRBit, HClrRBit, MoveHHi, HLockHi};
    Handle good = text_handle("good"), copy = bad;
    OSErr result = noErr;
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        CHECK_RESULT(calls[i](bad), code);
    CHECK_RESULT(CHECK(GetHandleSize(bad) == 0), code);
    CHECK_RESULT(CHECK(HGetState(bad) == code), code);
    CHECK_RESULT(HSetState(bad, 0), code);
    CHECK_RESULT(SetHandleSize(bad, 1), code);
    CHECK_RESULT(CHECK(HandToHand(&copy) == code && copy == bad), code);
    CHECK_RESULT(PtrToXHand("a", bad, 1), code);
    CHECK_RESULT(PtrAndHand("a", bad, 1), code);
    CHECK_RESULT(HandAndHand(bad, good), code);
    CHECK_RESULT(HandAndHand(good, bad), code);
    CHECK_RESULT(CHECK(Munger(bad, 0, NULL, 0, "a", 1) < 0), code);
    TempHLock(bad, &result);
    CHECK(result == code && !IsHandleValid(bad) && holds_text(good, "good") && CheckAllHeaps());
}

static void check_is_no_handle(Handle bad, OSErr code)
{
    CHECK_RESULT(EmptyHandle(bad), code);
    CHECK_RESULT(ReallocateHandle(bad, 1), code);
    CHECK_RESULT(CHECK(!HandleZone(bad)), code);
    check_every_call_refuses(bad, code);
}

static void null_arguments(void)
{
    Handle handle = text_handle("text"), copy = handle;
    check_is_no_handle(NULL, nilHandleErr);
    CHECK_RESULT(DisposeHandle(NULL), noErr);
    CHECK_RESULT(DisposePtr(NULL), noErr);
    CHECK_RESULT(CHECK(GetPtrSize(NULL) == 0), memWZErr);
    CHECK_RESULT(SetPtrSize(NULL, 1), memWZErr);
    CHECK_RESULT(CHECK(!PtrZone(NULL)), memWZErr);
    CHECK_RESULT(CHECK(!RecoverHandle(NULL)), memBCErr);
    CHECK_RESULT(HandToHand(NULL), nilHandleErr);
    CHECK_RESULT(PtrToHand("a", NULL, 1), paramErr);
    CHECK_RESULT(PtrToHand(NULL, &copy, 1), paramErr);
    CHECK_RESULT(PtrAndHand(NULL, handle, 1), paramErr);
    CHECK_RESULT(SetZone(NULL), memAZErr);
    CHECK_RESULT(InitZone(NULL, 4, NULL, NULL), memFullErr);
    CHECK_RESULT(PurgeSpace(NULL, NULL), noErr);
    CHECK_RESULT(MaxMem(NULL), noErr);
    CHECK_REPORTED(BlockMove(NULL, *handle, 4), 1, OCT_ERROR_USE_AFTER_FREE);
    CHECK_REPORTED(BlockZero(NULL, 4), 1, OCT_ERROR_USE_AFTER_FREE);
    CHECK(!copy && holds_text(handle, "text") && GetZone() == ApplicationZone());
}

static void empty_handles(void)
{
    check_every_call_refuses(NewEmptyHandle(), nilHandleErr);
}

static void disposed_blocks(void)
{
    Handle handle = NewHandle(10);
    Ptr pointer = NewPtr(10), data = *handle;
    DisposeHandle(handle);
    DisposePtr(pointer);
    CHECK_REPORTED(DisposeHandle(handle), memWZErr, OCT_ERROR_DOUBLE_FREE);
    CHECK_REPORTED(DisposePtr(pointer), memWZErr, OCT_ERROR_DOUBLE_FREE);
    CHECK_REPORTED(HLock(handle), memWZErr, OCT_ERROR_USE_AFTER_FREE);
    CHECK_RESULT(CHECK(GetPtrSize(pointer) == 0), memWZErr);
    CHECK_RESULT(SetPtrSize(pointer, 1), memWZErr);
    CHECK_RESULT(CHECK(!RecoverHandle(data)), memBCErr);
    check_is_no_handle(handle, memWZErr);
}

static void fake_handles(void)
{
    Handle real = text_handle("real");
    Ptr variable = *real, forgery = NewPtr(64);
    void *unreadable = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memcpy(forgery, real, 16);
    Handle fakes[] = {&variable,     (Handle)forgery, real + 1,   (Handle)((Ptr)real + 1),
                      (Handle)*real, unreadable,      (Handle)16, (Handle)(forgery + 3000000)};
    for (size_t i = 0; i < COUNT_OF(fakes); i++) {
        check_is_no_handle(fakes[i], memWZErr);
        CHECK_RESULT(DisposeHandle(fakes[i]), memWZErr);
    }
    CHECK_REPORTED(DisposeHandle(&variable), memWZErr, OCT_ERROR_INVALID_FREE);
    CHECK_REPORTED(DisposeHandle((Handle)forgery), memWZErr, OCT_ERROR_MISMATCH);
    CHECK(holds_text(real, "real") && GetPtrSize(forgery) == 64);
}

static void foreign_pointers(void)
{
    Handle handle = text_handle("handle");
    Ptr pointer = NewPtr(100), block = oct_malloc(10);
    char local = 0;
    Ptr foreign[] = {pointer + 16, pointer + 1, *handle, (Ptr)handle, block, &local, (Ptr)-1};
    for (size_t i = 0; i < COUNT_OF(foreign); i++) {
        CHECK_RESULT(DisposePtr(foreign[i]), memWZErr);
        CHECK_RESULT(CHECK(GetPtrSize(foreign[i]) == 0), memWZErr);
        CHECK_RESULT(SetPtrSize(foreign[i], 1), memWZErr);
        CHECK_RESULT(SetZone((THz)foreign[i]), memAZErr);
        CHECK(!PtrZone(foreign[i]) && !IsPointerValid(foreign[i]));
    }
    CHECK_REPORTED(DisposePtr(block), memWZErr, OCT_ERROR_MISMATCH);
    CHECK_REPORTED(DisposePtr(*handle), memWZErr, OCT_ERROR_MISMATCH);
    CHECK(!RecoverHandle(pointer) && !RecoverHandle(*handle + 1));
    CHECK(holds_text(handle, "handle") && GetPtrSize(pointer) == 100 && CheckAllHeaps());
}

static void impossible_sizes(void)
{
    static const Size sizes[] = {-1, -16, LONG_MIN, (Size)maxSize + 1, LONG_MAX};
    Handle handle = text_handle("text"), copy;
    Ptr pointer = NewPtr(4);
    HPurge(handle);
    long free = FreeMem();
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        CHECK_RESULT(CHECK(!NewPtr(sizes[i])), memFullErr);
        CHECK_RESULT(CHECK(!NewPtrSysClear(sizes[i])), memFullErr);
        CHECK_RESULT(CHECK(!NewHandle(sizes[i])), memFullErr);
        CHECK_RESULT(CHECK(!TempNewHandle(sizes[i], NULL)), memFullErr);
        CHECK_RESULT(SetPtrSize(pointer, sizes[i]), memFullErr);
        CHECK_RESULT(SetHandleSize(handle, sizes[i]), memFullErr);
        CHECK_RESULT(ReallocateHandle(handle, sizes[i]), memFullErr);
        CHECK_RESULT(ReserveMem(sizes[i]), memFullErr);
        CHECK_RESULT(PtrToHand("a", &copy, sizes[i]), memFullErr);
        CHECK_RESULT(PtrToXHand("a", handle, sizes[i]), memFullErr);
        CHECK_RESULT(PtrAndHand("a", handle, sizes[i]), memFullErr);
        CHECK_RESULT(Munger(handle, 0, NULL, 1, "a", sizes[i]), memFullErr);
        CHECK_RESULT(CHECK(Munger(handle, sizes[i], NULL, 1, "a", 1) < 0), paramErr);
    }
    CHECK_RESULT(PtrAndHand("a", handle, maxSize - 3), memFullErr);
    CHECK_RESULT(Munger(handle, 5, NULL, 0, "a", 1), paramErr);
    CHECK(holds_text(handle, "text") && HGetState(handle) == kHandlePurgeableMask);
    CHECK(GetPtrSize(pointer) == 4 && FreeMem() == free);
}

static void copies_out_of_range(void)
{
    if (!oct_is_checking())
        test_unsupported("only the checking build checks ranges");
    Handle small = text_handle("12345"), target = text_handle("x"), copy;
    char buffer[8] = "abcdefg";
    CHECK_REPORTED(BlockMove(buffer, *small + 1, 5), 1, OCT_ERROR_OVERRUN);
    CHECK_REPORTED(BlockZero(*small, 6), 1, OCT_ERROR_OVERRUN);
    CHECK(holds_text(small, "12345"));
    CHECK_REPORTED(BlockMoveData(*small, buffer, 6), 1, OCT_ERROR_OVERRUN);
    CHECK(memcmp(buffer, "12345", 5) == 0);
    CHECK_REPORTED(PtrToHand(*small, &copy, 6), noErr, OCT_ERROR_OVERRUN);
    CHECK_REPORTED(PtrAndHand(*small, target, 6), noErr, OCT_ERROR_OVERRUN);
    CHECK_REPORTED(PtrToXHand(*small, target, 6), noErr, OCT_ERROR_OVERRUN);
    CHECK_REPORTED(Munger(target, 0, NULL, 0, *small, 6), noErr, OCT_ERROR_OVERRUN);
    CHECK_REPORTED(Munger(target, 0, *small, 6, NULL, 0), noErr, OCT_ERROR_OVERRUN);
    reports[OCT_ERROR_OVERRUN] = 0;
    BlockMove(buffer, *small + 5, 0);
    CHECK_EQUAL(reports[OCT_ERROR_OVERRUN], 0);
}

int main(void)
{
    oct_set_error_handler(count_report);
    RUN(null_arguments);
    RUN(empty_handles);
    RUN(disposed_blocks);
    RUN(fake_handles);
    RUN(foreign_pointers);
    RUN(impossible_sizes);
    RUN(copies_out_of_range);
    return 0;
}
