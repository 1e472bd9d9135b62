/* Reports on addresses that are not what a call takes. */
#include "stray.h"

#include <limits.h>

#if LONG_MAX < INTPTR_MAX
#define WIDE_TYPE "an intptr_t"
#else
#define WIDE_TYPE "a long"
#endif

#define WINDOW ((uint64_t)1 << 32)

static bool fits_32_bits(uintptr_t address)
{
    return address == (uint32_t)address || (intptr_t)address == (int32_t)address;
}

/* Finds the live block that holds another address with the same low half. */
static bool find_whole(const void *address, struct oct_block *block)
{
    if (!address || !fits_32_bits((uintptr_t)address) || octm_heap_of(address))
        return false;
    for (size_t i = 0; i < heap_count(); i++) {
        const struct heap *heap = heap_at(i);
        if (!heap)
            continue;
        for (uint64_t offset = (uint32_t)((uintptr_t)address - (uintptr_t)heap->base);
             offset < heap->span; offset += WINDOW)
            if (oct_zone_block_at(heap->engine, heap->base + offset, block))
                return true;
    }
    return false;
}

bool octm_report_if_truncated(const void *address)
{
    struct oct_block block;
    if (!octm_checking || !find_whole(address, &block))
        return false;
    report(OCT_ERROR_MISMATCH, address,
           block.family == OCT_FAMILY_MASTERS
               ? "a handle was truncated to 32 bits; keep it in " WIDE_TYPE ", or set mac_low=1"
               : "a pointer was truncated to 32 bits; keep it in " WIDE_TYPE ", or set mac_low=1");
    return true;
}

void octm_report_stray(const void *address, const char *message)
{
    struct oct_block block;
    if (!octm_checking || octm_report_if_truncated(address))
        return;
    bool is_block = oct_block_at(address, &block) && block.start == address;
    report(is_block ? OCT_ERROR_MISMATCH : OCT_ERROR_INVALID_FREE, address, message);
}
