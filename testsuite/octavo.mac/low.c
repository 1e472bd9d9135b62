/* Programs that keep a pointer or a handle in 32 bits. */
#include "helpers.h"

static void *through_a_refcon(void *address)
{
    volatile SInt32 refcon = (SInt32)(intptr_t)address;
    return (void *)(intptr_t)refcon;
}

static void *truncated(void *address)
{
    if (!oct_is_checking() || through_a_refcon(address) == address)
        test_unsupported("it needs the checking build and wide addresses");
    return through_a_refcon(address);
}

static void check_low(void *address)
{
    CHECK(address && through_a_refcon(address) == address && (intptr_t)address > 0);
}

static void check_low_zones(void)
{
    Handle handles[] = {TempNewHandle(8, NULL), NewHandleSys(8), NewHandle(8)};
    for (size_t i = 0; i < COUNT_OF(handles); i++) {
        check_low(handles[i]);
        check_low(*handles[i]);
        check_low(HandleZone(handles[i])->bkLim - 1);
        CHECK_RESULT(HLock(through_a_refcon(handles[i])), noErr);
    }
    check_low(NewPtr(100000));
}

static void mac_low_keeps_all_three_zones_within_31_bits(void)
{
    set_option("mac_low", "1");
    check_low_zones();
    CHECK(FreeMem() > 200 << 20 && TempFreeMem() > 100 << 20 && FreeMemSys() > 20 << 20);
}

static void the_application_zone_has_first_call_on_low_addresses(void)
{
    set_option("mac_low", "1");
    set_option("mac_heap", "4G");
    check_low_zones();
    CHECK(FreeMem() > 400 << 20 && FreeMem() >= TempFreeMem());
}

static void locking_a_truncated_handle(void)
{
    HLock(truncated(NewHandle(8)));
}

static void disposing_of_a_truncated_handle(void)
{
    DisposeHandle(truncated(TempNewHandle(8, NULL)));
}

static void measuring_a_truncated_pointer(void)
{
    GetPtrSize((Ptr)(uintptr_t)(UInt32)(uintptr_t)truncated(NewPtrSys(8)));
}

static void disposing_of_a_truncated_pointer(void)
{
    DisposePtr(truncated(NewPtr(8)));
}

static void another_small_address_is_no_truncated_one(void)
{
    Handle handle = NewHandle(8);
    CHECK_RESULT(HLock(through_a_refcon((Ptr)handle + (64 << 20))), memWZErr);
}

int main(void)
{
    if (sizeof(void *) > 4) {
        RUN(mac_low_keeps_all_three_zones_within_31_bits);
        RUN(the_application_zone_has_first_call_on_low_addresses);
    }
    RUN_ABORTING(locking_a_truncated_handle, "a handle was truncated to 32 bits");
    RUN_ABORTING(disposing_of_a_truncated_handle, "a handle was truncated to 32 bits");
    RUN_ABORTING(measuring_a_truncated_pointer, "a pointer was truncated to 32 bits");
    RUN_ABORTING(disposing_of_a_truncated_pointer, "a pointer was truncated to 32 bits");
    RUN(another_small_address_is_no_truncated_one);
    return 0;
}
