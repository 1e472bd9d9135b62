/* The branches of the public headers that only MSVC takes, compiled and run beside <windows.h>. */
#include "test.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

#include "as-msvc.h"

#include <Carbon.h>
#include <Foundation/NSZone.h>
#include <Strings.h>
#include <malloc/malloc.h>
#include <octavo-bsd.h>
#include <octavo.h>
#include <zone.h>

static void bytes_are_swapped(void)
{
    CHECK_EQUAL(EndianS16_BtoN(0xFEFF), -2);
    CHECK_EQUAL(EndianU32_NtoB(0x01020304), 0x04030201);
    CHECK_EQUAL(EndianU64_BtoN(0x0102030405060708), 0x0807060504030201);
}

static void variables_are_reached_by_calls(void)
{
    CHECK(!NewPtr(-1) && MemErr == memFullErr && TheZone == GetZone());
    CHECK(vm_page_size == oct_page_size() && round_page(1) == vm_page_size);
}

static void zones_work_without_inline_copies(void)
{
    NXZone *zone = NXCreateZone(0, 0, YES);
    CHECK(zone && NXZoneFromPtr(NXZoneMalloc(zone, 10)) == zone);
}

int main(void)
{
    RUN(bytes_are_swapped);
    RUN(variables_are_reached_by_calls);
    RUN(zones_work_without_inline_copies);
    return 0;
}
