/* Random calls from the whole interface, checked against a model that keeps a copy of each block.
 */
#include "helpers.h"

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define SLOTS 48

struct slot {
    Handle handle;
    Ptr pointer;
    THz zone;
    Ptr place; /* where the handle's block was last seen; NULL if it is empty */
    UInt8 state;
    Size size;
    char *bytes;
};

static struct slot slots[SLOTS];
static Size largest_size;
static THz home;
static Handle in_hand[2], reserve;
static struct {
    int purges, grow_zone_calls, failures, moves, reserves, evictions[2];
} seen;

/* Whether to ask for every figure before each call, and a digest of where the calls left things. */
static bool is_asking = true;
static uint64_t digest;

/* Whether to use up the master pointers, so that tables are added however full the zone is. */
static bool is_short_of_masters;

static Size random_size(void)
{
    return (Size)(test_random_below(2) ? test_random_size
                                       : test_random_below)((size_t)largest_size);
}

static struct slot *random_slot(void)
{
    return &slots[test_random_below(SLOTS)];
}

static bool is_locked(const struct slot *slot)
{
    return slot->state & kHandleLockedMask;
}

static Ptr block_of(const struct slot *slot)
{
    return slot->handle ? *slot->handle : slot->pointer;
}

/* Replaces a range of the model's bytes. `source` may lie in them. */
static void replace_bytes(struct slot *slot, Size start, Size length, const char *source,
                          Size count)
{
    Size size = slot->size - length + count;
    char *bytes = oct_malloc((size_t)size);
    if (slot->bytes) {
        memcpy(bytes, slot->bytes, (size_t)start);
        memcpy(bytes + start + count, slot->bytes + start + length, (size_t)(size - start - count));
    }
    memcpy(bytes + start, source, (size_t)count);
    oct_free(slot->bytes);
    slot->bytes = bytes;
    slot->size = size;
}

/* Gives the block new contents from `kept` on. */
static void refill(struct slot *slot, Size kept, Size size)
{
    Ptr fresh = block_of(slot) + kept;
    test_fill(fresh, (size_t)(size - kept), (size_t)test_random());
    replace_bytes(slot, kept, slot->size - kept, fresh, size - kept);
}

static void forget(struct slot *slot)
{
    oct_free(slot->bytes);
    *slot = (struct slot){0};
}

static void check_contents(const struct slot *slot)
{
    Size size = slot->handle ? GetHandleSize(slot->handle) : GetPtrSize(slot->pointer);
    CHECK_EQUAL(size, slot->size);
    CHECK(memcmp(block_of(slot), slot->bytes, (size_t)size) == 0);
    CHECK(is_in_zone(slot->zone, block_of(slot), size));
}

static void on_purge(Handle handle)
{
    struct slot *slot = slots;
    if (handle == reserve)
        return;
    while (slot->handle != handle)
        CHECK(++slot < slots + SLOTS);
    CHECK(!is_locked(slot) && (slot->state & kHandlePurgeableMask));
    CHECK(handle != in_hand[0] && handle != in_hand[1]);
    check_contents(slot);
    slot->place = NULL;
    slot->state = 0;
    slot->size = 0;
    seen.purges++;
}

static void set_state(struct slot *slot, unsigned state)
{
    slot->state = (UInt8)state;
    CHECK_RESULT(HSetState(slot->handle, (SInt8)state), noErr);
}

static void dispose(struct slot *slot)
{
    if (slot->handle)
        CHECK_RESULT(DisposeHandle(slot->handle), noErr);
    else
        CHECK_RESULT(DisposePtr(slot->pointer), noErr);
    forget(slot);
}

static long on_grow_zone(Size needed)
{
    struct slot *slot = random_slot();
    seen.grow_zone_calls++;
    CHECK(needed > 0 && (GZSaveHnd() == in_hand[0] || GZSaveHnd() == in_hand[1]));
    if (!slot->place || slot->handle == in_hand[0] || slot->handle == in_hand[1])
        return 0;
    if (test_random_below(2))
        dispose(slot);
    else
        set_state(slot, kHandlePurgeableMask);
    return 1;
}

static bool succeeded(void)
{
    CHECK(MemError() == noErr || MemError() == memFullErr);
    seen.failures += MemError() != noErr;
    return MemError() == noErr;
}

static void adopt(struct slot *slot, Handle handle, Ptr pointer, THz zone)
{
    *slot = (struct slot){handle, pointer, zone, handle ? *handle : NULL, 0, 0, NULL};
    CHECK((handle ? HandleZone(handle) : PtrZone(pointer)) == zone);
}

static void create(struct slot *slot)
{
    static Handle (*const new_handle[])(Size) = {NewHandle, NewHandleClear, NewHandleSys};
    static Ptr (*const new_pointer[])(Size) = {NewPtr, NewPtrClear, NewPtrSys};
    size_t way = test_random_below(5) % 3;
    Size size = random_size();
    Handle handle = NULL;
    Ptr pointer = NULL;
    Size promised = !is_asking ? 0 : way == 2 ? MaxBlockSys() : MaxBlock();
    int calls = seen.grow_zone_calls;
    if (test_random_below(5))
        handle = new_handle[way](size);
    else
        pointer = new_pointer[way](size);
    CHECK_EQUAL(succeeded(), handle || pointer);
    if (promised > 0 && size <= promised)
        CHECK((handle || pointer) && seen.grow_zone_calls == calls);
    if (!handle && !pointer)
        return;
    adopt(slot, handle, pointer, way == 2 ? SystemZone() : home);
    CHECK(way != 1 || test_is_zero(block_of(slot), (size_t)size));
    refill(slot, 0, size);
}

static void duplicate(struct slot *slot, const struct slot *source)
{
    Handle copy = in_hand[1] = source->handle;
    bool whole = test_random_below(2);
    Size promised = !is_asking ? 0 : whole && source->zone != home ? MaxBlockSys() : MaxBlock();
    if (whole)
        HandToHand(&copy);
    else
        PtrToHand(*source->handle, &copy, source->size);
    if (succeeded()) {
        adopt(slot, copy, NULL, whole ? source->zone : home);
        replace_bytes(slot, 0, 0, source->bytes, source->size);
    } else {
        CHECK(source->size > promised);
    }
}

/* What lies above a block that cannot move, up to where it wants to reach. */
struct way {
    const char *from, *to;
    bool is_barred;
    Size displaced;
};

static int survey(const struct oct_block *block, void *context)
{
    struct way *way = context;
    const char *start = block->start;
    if (start <= way->from || start >= way->to)
        return 0;
    way->is_barred |= block->family != OCT_FAMILY_HANDLE ||
                      (HGetState(RecoverHandle(block->start)) & kHandleLockedMask);
    way->displaced += (Size)block->footprint;
    return 0;
}

/* One rule for pointers and locked handles: either grows in place, if neither a block that cannot
 * move nor the zone's end is in its way, and MaxBlock covers its growth and the handles that are.
 */
static bool must_grow_in_place(const struct slot *slot, Size size)
{
    enum {
        OVERHEAD = 96 /* rounding, a header and red zones */
    };
    Ptr block = block_of(slot);
    struct way way = {block, block + size + OVERHEAD, false, 0};
    if (!is_asking || (slot->handle && !is_locked(slot)) || size <= slot->size ||
        way.to > slot->zone->bkLim || (slot->zone == home && home != ApplicationZone()))
        return false;
    CHECK_EQUAL(oct_zone_walk(oct_zone_of(block), survey, &way), 0);

    Size largest = slot->zone == home ? MaxBlock() : MaxBlockSys();
    bool must =
        !way.is_barred && largest >= size - slot->size + OVERHEAD && largest >= way.displaced;
    seen.evictions[slot->handle != NULL] += must && way.displaced > 0;
    return must;
}

static void resize(struct slot *slot)
{
    Size size = random_size();
    bool is_promised = must_grow_in_place(slot, size);
    int calls = seen.grow_zone_calls;
    if (slot->handle)
        SetHandleSize(slot->handle, size);
    else
        SetPtrSize(slot->pointer, size);
    if (is_promised)
        CHECK(MemError() == noErr && seen.grow_zone_calls == calls);
    if (succeeded())
        refill(slot, size < slot->size ? size : slot->size, size);
    else
        CHECK(size > slot->size);
}

static void reallocate(struct slot *slot)
{
    Size size = random_size();
    ReallocateHandle(slot->handle, size);
    if (is_locked(slot)) {
        CHECK_EQUAL(MemError(), memPurErr);
    } else if (succeeded()) {
        slot->state = 0;
        slot->place = *slot->handle;
        refill(slot, 0, size);
    }
}

static void empty(struct slot *slot)
{
    in_hand[0] = NULL;
    if (!is_locked(slot))
        slot->state |= kHandlePurgeableMask;
    OSErr expected = is_locked(slot) ? memPurErr : noErr;
    CHECK_RESULT(EmptyHandle(slot->handle), expected);
}

static void copy_into(struct slot *slot, const struct slot *source)
{
    Size from = (Size)test_random_below((size_t)source->size + 1);
    Size count = (Size)test_random_below((size_t)(source->size - from) + 1);
    Size start = slot->size, length = 0;
    Ptr bytes = *source->handle + from;
    size_t way = test_random_below(4);
    if (way == 0 || count > 0)
        in_hand[1] = source->handle;
    if (way == 0) {
        from = 0;
        count = source->size;
        HandAndHand(source->handle, slot->handle);
    } else if (way == 1) {
        PtrAndHand(bytes, slot->handle, count);
    } else if (way == 2) {
        start = 0;
        length = slot->size;
        PtrToXHand(bytes, slot->handle, count);
    } else {
        start = (Size)test_random_below((size_t)slot->size + 1);
        length = (Size)test_random_below((size_t)(slot->size - start) + 1);
        long end = Munger(slot->handle, start, NULL, length, bytes, count);
        CHECK(MemError() == noErr ? end == start + count : end < 0);
    }
    if (succeeded())
        replace_bytes(slot, start, length, source->bytes + from, count);
}

/* Checks a figure by asking for that much or a little less, as a pointer or as a handle. */
static void probe(Size figure)
{
    int calls = seen.grow_zone_calls;
    Size size = figure - (test_random_below(2) ? (Size)test_random_size((size_t)figure) : 0);
    if (figure == 0)
        return;
    if (test_random_below(2)) {
        Ptr pointer = NewPtr(size);
        CHECK(pointer);
        DisposePtr(pointer);
    } else {
        Handle handle = NewHandle(size);
        CHECK(handle);
        DisposeHandle(handle);
    }
    CHECK_EQUAL(seen.grow_zone_calls, calls);
}

static enum oct_fate fate_in_model(void *purging, unsigned tag)
{
    for (const struct slot *slot = slots; slot < slots + SLOTS; slot++)
        if (slot->zone == home && slot->handle == (Handle)(void *)((Ptr)home + 16 * (size_t)tag))
            return is_locked(slot)                                   ? OCT_STAYS
                   : purging && (slot->state & kHandlePurgeableMask) ? OCT_GOES
                                                                     : OCT_MOVES;
    return OCT_MOVES;
}

/* The figures are remembered from call to call, and must be those that a fresh walk finds. They
 * leave room for a master pointer if none is free. */
static void check_against_a_walk(long figure, bool purging)
{
    struct oct_mover mover = {fate_in_model, NULL, purging ? slots : NULL};
    size_t walked = oct_zone_largest(oct_zone_of(home->bkLim - 1), &mover);
    long expected = walked == OCT_NO_SIZE ? 0 : (long)walked;
    CHECK(figure == expected || figure == (expected > 32 ? expected - 32 : 0));
}

static void ask_everything(void)
{
    long free = FreeMem(), largest = MaxBlock(), total, contiguous;
    PurgeSpace(&total, &contiguous);
    CHECK(largest <= contiguous && FreeMemSys() >= MaxBlockSys());
    CHECK(FreeMem() == free && MaxBlock() == largest);
    CHECK(PurgeSpaceTotal() == total && PurgeSpaceContiguous() == contiguous);
    if (home == ApplicationZone()) {
        check_against_a_walk(largest, false);
        check_against_a_walk(contiguous, true);
    }
}

/* Inside Macintosh's emergency reserve: once it is given up, small blocks of any mix of sizes fit.
 */
static long give_up_reserve(Size needed)
{
    bool had_block = *reserve;
    EmptyHandle(reserve);
    return had_block ? needed : 0;
}

static void live_off_a_reserve(void)
{
    enum {
        RESERVE = 4096,
        OVERHEAD = 24 + 32 /* rounding and a header; a master pointer in a table of its own */
    };
    static Ptr pointers[5000];
    static Handle handles[RESERVE / OVERHEAD];
    size_t pointer_count = 0, handle_count = 0;
    home->gzProc = NULL;
    if ((reserve = NewHandle(RESERVE))) {
        for (Size size = largest_size; size > 0; size /= 3)
            while ((pointers[pointer_count] = NewPtr(size)))
                CHECK(++pointer_count + COUNT_OF(handles) < COUNT_OF(pointers));
        home->gzProc = give_up_reserve;
        /* A new table of master pointers may take a sixteenth. */
        Size left = RESERVE - RESERVE / 16, size;
        Size red_zones = test_is_checking() && home != ApplicationZone() ? 2 * 48 : 0;
        while ((left -= (size = (Size)test_random_size(700)) + OVERHEAD + red_zones) >= 0) {
            if (test_random_below(2))
                CHECK((pointers[pointer_count++] = NewPtr(size)));
            else
                CHECK((handles[handle_count++] = NewHandle(size)));
        }
        while (handle_count > 0)
            DisposeHandle(handles[--handle_count]);
        while (pointer_count > 0)
            DisposePtr(pointers[--pointer_count]);
        DisposeHandle(reserve);
        reserve = NULL;
        seen.reserves++;
    }
    home->gzProc = on_grow_zone;
}

static void work_on_the_zone(void)
{
    long total, contiguous, largest = MaxBlock();
    PurgeSpace(&total, &contiguous);
    CHECK(largest <= FreeMem() && FreeMem() <= total && contiguous <= total);
    CHECK_EQUAL(home->zcbFree, FreeMem());
    switch (test_random_below(8)) {
    case 0:
        probe(MaxMem(NULL));
        break;
    case 1:
        probe(CompactMem(random_size()));
        break;
    case 2:
        probe(contiguous);
        break;
    case 3:
        PurgeMem(random_size());
        succeeded();
        break;
    case 4:
        ReserveMem(random_size());
        succeeded();
        break;
    case 5:
        live_off_a_reserve();
        break;
    default:
        probe(largest);
    }
    CHECK(CheckAllHeaps());
}

/* Each of these returns whether its call may have moved memory. */
static bool work_on_a_handle(struct slot *slot, const struct slot *other)
{
    size_t choice = test_random_below(12);
    in_hand[0] = slot->handle;
    if (choice < 3 && slot->place) {
        set_state(slot, (unsigned)test_random() & (choice ? 0x60U : 0xE0U));
        return false;
    }
    if (choice == 3) {
        empty(slot);
        return false;
    }
    if (choice == 4 || !slot->place)
        reallocate(slot);
    else if (choice < 9 && other->place)
        copy_into(slot, other);
    else
        resize(slot);
    return true;
}

static bool take_step(void)
{
    struct slot *slot = random_slot(), *other = test_random_below(8) ? random_slot() : slot;
    size_t choice = test_random_below(40);
    in_hand[0] = in_hand[1] = NULL;
    if (choice == 0) {
        work_on_the_zone();
    } else if (!slot->zone && choice < 10 && other->place && other->size > 0) {
        duplicate(slot, other);
    } else if (!slot->zone) {
        create(slot);
    } else if (choice < 8) {
        dispose(slot);
        return false;
    } else if (slot->handle) {
        return work_on_a_handle(slot, other);
    } else {
        resize(slot);
    }
    return true;
}

static void check_slot(struct slot *slot, bool may_have_moved)
{
    Handle handle = slot->handle;
    if (handle) {
        CHECK_EQUAL(!*handle, !slot->place);
        CHECK(*handle == slot->place || (may_have_moved && !is_locked(slot)));
        seen.moves += *handle != slot->place;
        slot->place = *handle;
    }
    if (handle && *handle)
        CHECK((UInt8)HGetState(handle) == slot->state && RecoverHandle(*handle) == handle);
    if (block_of(slot))
        digest = digest * 1000003 + (uint64_t)(block_of(slot) - (Ptr)slot->zone);
    if (block_of(slot) && test_random_below(8) == 0)
        check_contents(slot);
}

static void run_model(uint64_t seed, Size heap_size, int steps)
{
    test_seed(seed);
    largest_size = heap_size / 8;
    home = GetZone();
    home->purgeProc = SystemZone()->purgeProc = on_purge;
    home->gzProc = SystemZone()->gzProc = on_grow_zone;
    if (!is_short_of_masters)
        MoreMasterPointers(SLOTS + 80);
    long free = FreeMem();
    for (int step = 0; step < steps; step++) {
        if (is_short_of_masters && step % 8 == 0) {
            in_hand[0] = in_hand[1] = NULL;
            NewEmptyHandle();
            for (size_t i = 0; i < SLOTS; i++)
                check_slot(&slots[i], true);
        }
        if (is_asking)
            ask_everything();
        bool may_have_moved = take_step();
        for (size_t i = 0; i < SLOTS; i++)
            check_slot(&slots[i], may_have_moved);
    }
    for (size_t i = 0; i < SLOTS; i++) {
        if (block_of(&slots[i]))
            check_contents(&slots[i]);
        dispose(&slots[i]);
    }
    CHECK(seen.purges > 0 && seen.grow_zone_calls > 0 && seen.failures > 0 && seen.moves > 0);
    CHECK(seen.reserves > 0 && CheckAllHeaps());
    if (!is_short_of_masters)
        CHECK_EQUAL(FreeMem(), free);
}

static void run_in_a_buffer(uint64_t seed, int steps)
{
    Ptr buffer = NewPtr(40000);
    InitZone(NULL, 4, buffer + 40000, buffer + 2);
    run_model(seed, 40000, steps);
}

static void a_tight_heap(void)
{
    run_model(1, 512 << 10, 8000);
    /* The checking build's zones are four times as long, and there a pointer meets no handle. */
    CHECK((seen.evictions[0] > 0 || test_is_checking()) && seen.evictions[1] > 0);
}

static void a_tight_heap_scrambled(void)
{
    set_option("mac_scramble", "1");
    run_model(2, 512 << 10, 3000);
}

/* A sequence in which compacting between purges would leave less than PurgeSpace promised. */
static void purge_space_keeps_its_promise(void)
{
    set_option("mac_scramble", "1");
    run_model(112, 512 << 10, 3000);
}

static void a_tight_heap_purged_always(void)
{
    set_option("mac_purge", "1");
    run_model(3, 512 << 10, 4000);
}

static void a_tight_heap_short_of_masters(void)
{
    is_short_of_masters = true;
    GetZone()->moreMast = 3;
    run_model(1007, 512 << 10, 5000);
}

static void a_buffer_short_of_masters(void)
{
    is_short_of_masters = true;
    run_in_a_buffer(8, 4000);
}

static void asking_changes_nothing(void)
{
    uint64_t *unasked =
        mmap(NULL, sizeof digest, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    int status = -1;
    pid_t child = fork();
    is_asking = child != 0;
    run_model(6, 512 << 10, 4000);
    if (child == 0) {
        *unasked = digest;
        _exit(0);
    }
    CHECK(waitpid(child, &status, 0) == child && status == 0 && *unasked == digest);
}

static void a_buffer(void)
{
    run_in_a_buffer(4, 15000);
}

static void a_buffer_scrambled(void)
{
    set_option("mac_scramble", "1");
    run_in_a_buffer(5005, 5000);
}

int main(void)
{
    set_option("mac_heap", "512K");
    set_option("mac_system_heap", "256K");
    RUN(a_tight_heap);
    RUN(a_tight_heap_scrambled);
    RUN(purge_space_keeps_its_promise);
    RUN(a_tight_heap_purged_always);
    RUN(a_tight_heap_short_of_masters);
    RUN(a_buffer_short_of_masters);
    RUN(asking_changes_nothing);
    RUN(a_buffer);
    RUN(a_buffer_scrambled);
    return 0;
}
