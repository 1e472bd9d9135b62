/* memmem, which Windows lacks. */
#include "base/base.h"

#include <string.h>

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
const void *oct_system_find(const void *text_start, size_t size, const void *pattern_start,
                            size_t length)
{
    const uint8_t *text = text_start, *pattern = pattern_start;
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
