/* Sampling a block's pages. */
#include "contents.h"

#include "os/os.h"
#include "page/map.h"

#include <string.h>

#define SAMPLE_SIZE (4 * KIB)
#define SAMPLES     4

/* From this size up, clearing takes much longer than sampling (calloc-l). */
#define WORTH_SAMPLING (256 * KIB)

static bool is_blank(const char *sample)
{
    return *sample == 0 && memcmp(sample, sample + 1, SAMPLE_SIZE - 1) == 0;
}

/* An odd number of pages between samples keeps them out of step with a regular, sparse table. */
static bool looks_filled(const char *start, size_t size)
{
    size_t stride = ((size / SAMPLES / SAMPLE_SIZE - 2) | 1) * SAMPLE_SIZE;
    const char *sample = align_up(start + stride / 2, SAMPLE_SIZE);

    for (unsigned i = 0; i < SAMPLES; i++, sample += stride)
        if (is_blank(sample))
            return false;
    return true;
}

static void clear_piece(char *start, size_t size)
{
    char *from = align_up(start, oct_os_page_size()),
         *to = align_down(start + size, oct_os_page_size());

    if (size < WORTH_SAMPLING || from >= to || oct_os_is_locked() || looks_filled(start, size) ||
        !oct_os_zero(from, distance(from, to)))
        from = to = start;
    memset(start, 0, distance(start, from));
    memset(to, 0, distance(to, start + size));
}

void oct_clear(char *start, size_t size)
{
    for (size_t piece; size > 0; start += piece, size -= piece) {
        piece = min_size(size, HUGE_PAGE - offset_in(start, HUGE_PAGE));
        clear_piece(start, piece);
    }
}
