/* The system's calls, as the legacy layers get them. */
#include "lock.h"
#include "os.h"

#include <stdlib.h>
#include <string.h>

bool oct_system_has_barrier(void)
{
    return load_relaxed(oct_lock_may_bias);
}

/* A sandbox set up since start-up may refuse the quick one. */
void oct_system_barrier(void)
{
    if (!oct_system_has_barrier() || !oct_os_barrier())
        oct_os_wait_for_ticks();
}

void oct_system_yield(unsigned attempts)
{
    oct_os_yield(attempts);
}

bool oct_system_is_readable(const void *address)
{
    return oct_os_is_readable(align_down(address, 16));
}

#if !OCT_OS_WINDOWS
const void *oct_system_find(const void *text, size_t size, const void *pattern, size_t length)
{
    return memmem(text, size, pattern, length);
}

void oct_system_at_exit(void (*function)(void))
{
    atexit(function);
}
#endif

size_t oct_system_address_limit(void)
{
    return oct_os_address_limit();
}

void *oct_system_map(size_t size)
{
    size_t rounded = round_up(size, oct_os_page_size());

    return rounded > 0 ? oct_os_map(rounded, 0, false) : NULL;
}

void oct_system_unmap(void *start, size_t size)
{
    oct_os_unmap(start, round_up(size, oct_os_page_size()));
}
