/* The Mac Memory Manager. Its only zones are those in a buffer. */
#include "api.h"

#include <MacMemory.h>
#include <limits.h>
#include <octavo.h>

enum {
    MASTERS_AT_A_TIME = 16
};

static enum result last_result(void)
{
    switch (MemError()) {
    case noErr:
        return RESULT_OK;
    case memFullErr:
        return RESULT_NO_MEMORY;
    case memPurErr:
        return RESULT_LOCKED;
    case nilHandleErr:
        return RESULT_EMPTY;
    default:
        return RESULT_OTHER;
    }
}

static Size mac_size(size_t size)
{
    return size < LONG_MAX ? (Size)size : LONG_MAX;
}

/* The application zone is current between calls. */
static void enter(void *home)
{
    if (home)
        SetZone(home);
}

static enum result leave(void *home)
{
    enum result result = last_result();
    if (home)
        SetZone(ApplicationZone());
    return result;
}

static const char *start(void)
{
    return native_api.start();
}

static enum result allocate(struct block *block, const struct request *request)
{
    Size size = mac_size(request->size);
    enter(block->home);
    if (request->opcode == OP_HANDLE)
        block->master = NewHandle(size);
    else
        block->address = request->opcode == OP_ZERO ? NewPtrClear(size) : NewPtr(size);
    return leave(block->home);
}

/* A pointer that cannot grow in place is copied, as a Mac program would do it. */
static enum result resize(struct block *block, size_t size)
{
    if (block->master) {
        SetHandleSize(block->master, mac_size(size));
        return last_result();
    }
    SetPtrSize(block->address, mac_size(size));
    if (last_result() != RESULT_NO_MEMORY || size <= block->size)
        return last_result();

    enter(block->home);
    Ptr larger = NewPtr(mac_size(size));
    enum result result = leave(block->home);
    if (larger) {
        BlockMoveData(block->address, larger, mac_size(used_part(block->size)));
        DisposePtr(block->address);
        block->address = larger;
    }
    return result;
}

static enum result release(struct block *block)
{
    if (block->master)
        DisposeHandle(block->master);
    else
        DisposePtr(block->address);
    return last_result();
}

static size_t size_of(const struct block *block)
{
    return (size_t)(block->master ? GetHandleSize(block->master) : GetPtrSize(block->address));
}

/* For a block in a buffer, the engine would find the buffer. */
static size_t footprint_of(const struct block *block)
{
    struct oct_block found;
    return !block->home && oct_block_at(block_data(block), &found) ? found.footprint : block->size;
}

static bool is_at_home(const struct block *block)
{
    THz zone = block->master ? HandleZone(block->master) : PtrZone(block->address);
    return zone == (block->home ? block->home : ApplicationZone()) &&
           block_data(block) > (Ptr)zone && block_data(block) + block->size <= zone->bkLim &&
           (!block->master || RecoverHandle(*block->master) == block->master);
}

static enum result format_buffer(struct zone *zone)
{
    InitZone(NULL, MASTERS_AT_A_TIME, (Ptr)zone->buffer + zone->buffer_size, zone->buffer);
    return leave(zone->buffer);
}

static enum result create_zone(struct zone *zone, void *parent)
{
    (void)parent;
    if (!zone->buffer_size)
        return RESULT_OK;
    zone->buffer = NewPtr(mac_size(zone->buffer_size));
    enum result result = zone->buffer ? format_buffer(zone) : last_result();
    if (result == RESULT_OK)
        zone->real = zone->buffer;
    else
        DisposePtr(zone->buffer);
    return result;
}

static enum result end_zone(struct zone *zone, enum opcode opcode)
{
    if (opcode == OP_RESET)
        return format_buffer(zone);
    DisposePtr(zone->buffer);
    return last_result();
}

static void tidy(void *home, enum opcode opcode)
{
    enter(home);
    if (opcode == OP_PURGE)
        PurgeMem(maxSize);
    else
        CompactMem(maxSize);
    leave(home);
}

static enum result change_handle(struct block *block, enum opcode opcode, size_t size)
{
    static void (*const calls[])(Handle) = {
        [OP_LOCK] = HLock,           [OP_UNLOCK] = HUnlock,    [OP_PURGEABLE] = HPurge,
        [OP_UNPURGEABLE] = HNoPurge, [OP_EMPTY] = EmptyHandle,
    };
    if (opcode == OP_REFILL)
        ReallocateHandle(block->master, mac_size(size));
    else
        calls[opcode](block->master);
    return last_result();
}

static unsigned state_of(const struct block *block)
{
    SInt8 state = HGetState(block->master);
    return (state & kHandleLockedMask ? HANDLE_LOCKED : 0) |
           (state & kHandlePurgeableMask ? HANDLE_PURGEABLE : 0);
}

const struct api mac_api = {
    .name = "mac",
    .is_octavo = true,
    .has_exact_sizes = true,
    .most_alignment = 16,
    .start = start,
    .allocate = allocate,
    .resize = resize,
    .release = release,
    .size_of = size_of,
    .footprint_of = footprint_of,
    .is_at_home = is_at_home,
    .create_zone = create_zone,
    .end_zone = end_zone,
    .tidy = tidy,
    .change_handle = change_handle,
    .state_of = state_of,
};
