/* The count of resident bytes. */
#include "resident.h"

#include "os/options.h"

static atomic_size_t resident, peak;

size_t oct_resident_bytes(void)
{
    return load_relaxed(resident);
}

size_t oct_resident_peak(void)
{
    return load_relaxed(peak);
}

bool oct_resident_allows(size_t size)
{
    size_t limit = load_relaxed(oct_options.limit);

    return limit == 0 || size <= excess(limit, load_relaxed(resident));
}

void oct_resident_add(size_t size)
{
    size_t now = atomic_fetch_add_explicit(&resident, size, memory_order_relaxed) + size;
    size_t most = load_relaxed(peak);

    while (now > most && !atomic_compare_exchange_weak(&peak, &most, now))
        continue;
}

void oct_resident_subtract(size_t size)
{
    ASSERT(size <= load_relaxed(resident));
    atomic_fetch_sub_explicit(&resident, size, memory_order_relaxed);
}
