/* A Mac heap of the default size, which grows in parts. */
#include "test.h"

#include <MacMemory.h>
#include <octavo.h>

#include <stdlib.h>
#include <unistd.h>

#define SLOTS 2000

static struct {
    Handle handle;
    Ptr pointer;
    size_t size;
} slots[SLOTS];

static char *data_of(size_t i)
{
    return slots[i].handle ? *slots[i].handle : slots[i].pointer;
}

static void drop(size_t i)
{
    CHECK(!data_of(i) || test_is_filled(data_of(i), slots[i].size, i));
    DisposeHandle(slots[i].handle);
    DisposePtr(slots[i].pointer);
    CHECK_EQUAL(MemError(), noErr);
    slots[i].handle = NULL;
    slots[i].pointer = NULL;
}

/* The host's blocks lie between the parts, and are no Mac blocks. */
static void churn(size_t steps, size_t largest)
{
    while (steps-- > 0) {
        size_t i = test_random_below(SLOTS), size = test_random_size(largest);
        if (slots[i].handle && test_random_below(2)) {
            SetHandleSize(slots[i].handle, (Size)size);
            if (MemError() != noErr)
                continue;
            CHECK(test_is_filled(data_of(i), size < slots[i].size ? size : slots[i].size, i));
        } else {
            drop(i);
            if (i % 2)
                slots[i].handle = NewHandle((Size)size);
            else
                slots[i].pointer = NewPtr((Size)size);
        }
        if (data_of(i))
            test_fill(data_of(i), slots[i].size = size, i);
        if (steps % 500 == 0) {
            Ptr hosts = calloc(1, 1000);
            CHECK(!IsPointerValid(hosts) && !IsHandleValid((Handle)(void *)hosts));
        }
    }
}

static void blocks_keep_their_contents_and_all_room_comes_back(void)
{
    CHECK_EQUAL(oct_set_option("stack", "1"), 0);
    MoreMasterPointers(SLOTS);
    long empty = FreeMem();
    churn(20000, 300 * KIB);
    CHECK(CheckAllHeaps());
    for (size_t i = 0; i < SLOTS; i++)
        drop(i);
    CHECK_EQUAL(FreeMem(), empty);
}

static void max_block_can_be_had_in_a_full_heap(void)
{
    CHECK_EQUAL(oct_set_option("stack", "1"), 0);
    CHECK_EQUAL(oct_set_option("mac_heap", "24M"), 0);
    for (int round = 0; round < 20; round++) {
        churn(500, 200 * KIB);
        Ptr largest = NewPtr(MaxBlock());
        CHECK(largest);
        DisposePtr(largest);
    }
    CHECK(CheckAllHeaps());
}

static void the_zone_ends_above_all_its_blocks(void)
{
    THz zone = ApplicationZone();
    for (int i = 0; i < 40; i++) {
        Ptr pointer = NewPtr(500 * KIB);
        CHECK(pointer && PtrZone(pointer) == zone && pointer + 500 * KIB <= zone->bkLim);
        CHECK(TopMem() == zone->bkLim && zone->zcbFree == FreeMem());
    }
}

/* The host may hand a buffer that it has been given back to a new part. */
static void a_part_may_take_the_place_of_a_zone(void)
{
    THz application = ApplicationZone();
    char *buffer = malloc(8 * MIB);
    InitZone(NULL, 4, buffer + 8 * MIB, buffer + MIB);
    SetZone(application);
    free(buffer);
    for (int i = 0; i < 100; i++) {
        Handle handle = NewHandle(100 * KIB);
        CHECK(handle && HandleZone(handle) == application && RecoverHandle(*handle) == handle);
    }
    CHECK(CheckAllHeaps());
}

static void an_empty_part_goes_back_to_the_host(void)
{
    if (test_is_checking())
        test_unsupported("the quarantine keeps empty parts");
    Ptr first = NewPtr(30 * MIB), second = NewPtr(30 * MIB);
    void *top = sbrk(0);
    DisposePtr(first);
    CHECK(second && malloc(30 * MIB) && sbrk(0) == top);
}

int main(void)
{
    RUN(blocks_keep_their_contents_and_all_room_comes_back);
    RUN(max_block_can_be_had_in_a_full_heap);
    RUN(the_zone_ends_above_all_its_blocks);
    RUN(a_part_may_take_the_place_of_a_zone);
    RUN(an_empty_part_goes_back_to_the_host);
    return 0;
}
