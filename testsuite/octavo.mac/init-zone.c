/* Zones that InitZone builds in a caller's buffer. */
#include "helpers.h"

#include <sys/mman.h>

static _Alignas(16) char buffer[64 << 10];
static Handle handles[1000];

static THz make_zone(void *start, size_t size)
{
    CHECK_RESULT(InitZone(NULL, 16, (char *)start + size, start), noErr);
    CHECK(GetZone() == start);
    return start;
}

static bool is_zone(THz zone)
{
    THz current = GetZone();
    SetZone(zone);
    bool found = MemError() == noErr;
    SetZone(current);
    return found;
}

static void a_small_buffer_holds_a_hundred_blocks_at_any_alignment(void)
{
    for (size_t offset = 0; offset < 18; offset++) {
        char *start = buffer + offset, *limit = start + 16384;
        memset(buffer, 'x', sizeof buffer);
        InitZone(NULL, 64, limit, start);
        THz zone = GetZone();
        CHECK((char *)zone == start && zone->bkLim <= limit && zone->moreMast == 64);
        size_t count = 0;
        for (Ptr pointer; (pointer = NewPtr(100)); count++) {
            CHECK(PtrZone(pointer) == zone && (uintptr_t)pointer % 16 == 0);
            CHECK(is_in_zone(zone, pointer, 100) && zone->zcbFree == FreeMem());
        }
        CHECK_AT_MOST(100, count);

        InitZone(NULL, 64, limit, start);
        /* Guards take room too. */
        CHECK_AT_MOST(oct_is_checking() ? 90 : 100, fill_zone(handles, COUNT_OF(handles), 100));
        CHECK(is_in_zone(zone, (Ptr)handles[89], 1) && HandleZone(handles[89]) == zone);
        CHECK(*limit == 'x' && (offset == 0 || start[-1] == 'x') && CheckAllHeaps());
    }
}

static void max_block_allows_for_a_new_table_of_master_pointers(void)
{
    make_zone(buffer, 8192);
    for (int i = 0; i < 16; i++)
        CHECK(NewEmptyHandle());
    CHECK(NewHandle(MaxBlock()));
}

static void an_unfit_buffer_is_refused(void)
{
    Ptr block = NewPtr(4096);
    for (size_t size = 0; size < 200; size += 20)
        CHECK_RESULT(InitZone(NULL, 4, buffer + size, buffer), memFullErr);
    CHECK_RESULT(InitZone(NULL, 4, buffer, buffer + 4096), memFullErr);
    CHECK_RESULT(InitZone(NULL, 4, block + 5000, block), paramErr);
    CHECK(GetZone() == ApplicationZone());
}

static long free_first(Size needed)
{
    if (!*handles[1])
        return 0;
    EmptyHandle(handles[1]);
    return needed;
}

static void it_compacts_purges_and_calls_for_help(void)
{
    /* With all the master pointers made first, no table of them splits the free space. */
    InitZone(free_first, 80, buffer + sizeof buffer, buffer);
    CHECK(GetGrowZone() == free_first);
    SetGrowZone(NULL);
    size_t count = fill_zone(handles, COUNT_OF(handles), 1000);
    for (size_t i = 0; i < count; i += 2)
        DisposeHandle(handles[i]);
    CHECK(MaxBlock() > (long)sizeof buffer / 10 * 4 && NewPtr(MaxBlock()));
    HPurge(handles[3]);
    SetGrowZone(free_first);
    CHECK(NewPtr(1500) && !*handles[1] && !*handles[3]);
    for (size_t i = 5; i < count; i += 2)
        CHECK(is_filled(handles[i], 1000, i));
}

static void zones_nest_and_end_with_their_blocks(void)
{
    Ptr outer_block = NewPtr(60000);
    THz outer = make_zone(outer_block, 60000);
    Ptr inner_block = NewPtr(20000), sibling = NewPtr(10);
    THz inner = make_zone(inner_block + 6, 19000);
    Handle handle = filled_handle(100, 1);
    CHECK(PtrZone(outer_block) == ApplicationZone() && PtrZone(inner_block) == outer);
    CHECK(PtrZone(sibling) == outer && HandleZone(handle) == inner);

    SetZone(SystemZone());
    CHECK_RESULT(SetHandleSize(handle, 5000), noErr);
    CHECK(is_in_zone(inner, *handle, 5000) && RecoverHandle(*handle) == handle);

    SetZone(inner);
    CHECK_RESULT(DisposePtr(outer_block), noErr);
    CHECK(GetZone() == ApplicationZone() && !is_zone(inner) && !is_zone(outer));
    CHECK(!IsHandleValid(handle) && !IsPointerValid(sibling) && CheckAllHeaps());
}

static void a_zone_ends_when_its_handle_shrinks_moves_or_goes(void)
{
    for (int way = 0; way < 5; way++) {
        SetZone(ApplicationZone());
        Handle gap = NewHandle(300000), host = NewHandle(40000);
        HLock(host);
        THz zone = make_zone(*host, 20000);
        Ptr pointer = NewPtr(10);
        SetHandleSize(host, 20000);
        CHECK(IsPointerValid(pointer));
        HUnlock(host);
        DisposeHandle(gap);
        SetZone(ApplicationZone());
        if (way == 0)
            SetHandleSize(host, 19000);
        else if (way == 1)
            CompactMem(maxSize);
        else if (way == 2)
            EmptyHandle(host);
        else if (way == 3)
            ReallocateHandle(host, 20000);
        else
            DisposeHandle(host);
        CHECK(!is_zone(zone) && !IsPointerValid(pointer) && CheckAllHeaps());
    }
}

static void a_zone_ends_when_its_buffer_is_reused(void)
{
    THz first = make_zone(buffer + 1000, 20000);
    Handle handle = NewHandle(10);
    THz second = make_zone(buffer + 2000, 30000);
    CHECK(!is_zone(first) && !IsHandleValid(handle));
    THz third = make_zone(buffer, 10000);
    CHECK(!is_zone(second));
    memset(buffer, 0, sizeof buffer);
    CHECK(!is_zone(third) && PtrZone(NewPtr(1)) == ApplicationZone());
}

static void a_buffer_may_vanish_unannounced(void)
{
    void *block = oct_malloc(100000);
    void *pages = mmap(NULL, MIB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    make_zone(pages, MIB / 2);
    Handle handle = NewHandle(10);
    make_zone((char *)pages + MIB / 2, MIB / 2);
    make_zone(block, 100000);
    oct_free(block);
    munmap(pages, MIB);
    CHECK(GetZone() == ApplicationZone() && !IsHandleValid(handle) && CheckAllHeaps());
}

static void many_zones_come_and_go(void)
{
    static void *hosts[2000];
    for (int round = 0; round < 2; round++) {
        for (size_t i = 0; i < COUNT_OF(hosts); i++) {
            SetZone(ApplicationZone());
            Ptr *host = hosts[i] = NewPtr(2048);
            make_zone(host + 1, 2000);
            *host = NewPtr(50);
        }
        test_shuffle(hosts, COUNT_OF(hosts));
        for (size_t i = 0; i < COUNT_OF(hosts); i++) {
            Ptr *host = hosts[i];
            CHECK(PtrZone(*host) == (THz)(host + 1));
            DisposePtr((Ptr)host);
        }
    }
}

static long dispose_of_the_zone(Size needed)
{
    DisposePtr((Ptr)GetZone());
    return needed;
}

static void a_callback_may_end_its_own_zone(void)
{
    make_zone(NewPtr(10000), 10000);
    Handle handle = NewHandle(10);
    SetGrowZone(dispose_of_the_zone);
    CHECK_RESULT(SetHandleSize(handle, 20000), memWZErr);
    CHECK(GetZone() == ApplicationZone() && CheckAllHeaps());
}

static void a_zone_can_start_afresh_when_memory_has_run_out(void)
{
    static _Alignas(16) char memory[16384];
    InitZone(NULL, 4, memory + sizeof memory, memory);
    CHECK_EQUAL(MemError(), noErr);

    oct_set_option("fail_system_stays", "1");
    oct_set_option("fail_system", "1");
    for (size_t size = 8192; size > 0; size /= 2)
        while (oct_malloc(size))
            continue;

    InitZone(NULL, 4, memory + sizeof memory, memory);
    CHECK_EQUAL(MemError(), noErr);
    CHECK(NewHandle(100));
}

int main(void)
{
    RUN(a_zone_can_start_afresh_when_memory_has_run_out);
    RUN(a_small_buffer_holds_a_hundred_blocks_at_any_alignment);
    RUN(max_block_allows_for_a_new_table_of_master_pointers);
    RUN(an_unfit_buffer_is_refused);
    RUN(it_compacts_purges_and_calls_for_help);
    RUN(zones_nest_and_end_with_their_blocks);
    RUN(a_zone_ends_when_its_handle_shrinks_moves_or_goes);
    RUN(a_zone_ends_when_its_buffer_is_reused);
    RUN(a_buffer_may_vanish_unannounced);
    RUN(many_zones_come_and_go);
    RUN(a_callback_may_end_its_own_zone);
    return 0;
}
