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

#if OCT_OS_WINDOWS
/* The greatest suffix of a pattern, in one order of bytes or the other, and its period. */
static size_t greatest_suffix(const uint8_t *pattern, size_t length, bool reversed, size_t *period)
{
    size_t start = 0, rival = 1, matched = 0;

    for (*period = 1; rival + matched < length;) {
        uint8_t ours = pattern[start + matched], theirs = pattern[rival + matched];

        if (ours == theirs && ++matched < *period)
            continue;
        if (ours == theirs) {
            rival += *period;
        } else if ((theirs < ours) != reversed) {
            rival += matched + 1;
            *period = rival - start;
        } else {
            start = rival++;
            *period = 1;
        }
        matched = 0;
    }
    return start;
}

/* Crochemore and Perrin's two-way search, which takes linear time and no memory. */
static const void *memmem(const uint8_t *text, size_t size, const uint8_t *pattern, size_t length)
{
    size_t period, other_period, known = 0;
    size_t cut = greatest_suffix(pattern, length, false, &period);
    size_t other_cut = greatest_suffix(pattern, length, true, &other_period);

    if (other_cut > cut)
        cut = other_cut, period = other_period;

    bool is_periodic = memcmp(pattern, pattern + period, cut) == 0;
    for (size_t at = 0; at + length <= size;) {
        size_t right = max_size(cut, known);

        while (right < length && pattern[right] == text[at + right])
            right++;
        if (right == length && memcmp(pattern + known, text + at + known, excess(cut, known)) == 0)
            return text + at;
        at += right < length ? right - cut + 1
              : is_periodic  ? period
                             : max_size(cut, length - cut) + 1;
        known = right == length && is_periodic ? length - period : 0;
    }
    return NULL;
}
#endif

const void *oct_system_find(const void *text, size_t size, const void *pattern, size_t length)
{
    return memmem(text, size, pattern, length);
}

#if !OCT_OS_WINDOWS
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
