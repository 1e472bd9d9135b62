/* The calls on memory that all back ends share. */
#include "backend.h"
#include "options.h"

#include <string.h>

#define MARGIN     (4 * MIB) /* the most that the layers above round an address by */
#define LOW_END    ((uintptr_t)1 << 31)
#define LOW_STRIDE (16 * MIB)

static atomic_size_t requests;

bool oct_os_may_request(void)
{
    size_t countdown = load_relaxed(oct_options.fail_system);

    atomic_fetch_add_explicit(&requests, 1, memory_order_release);
    while (countdown > (load_relaxed(oct_options.fail_system_stays) ? 1 : 0) &&
           !atomic_compare_exchange_weak(&oct_options.fail_system, &countdown, countdown - 1))
        continue;
    return countdown != 1;
}

void oct_os_request_ends(void)
{
    (void)atomic_load_explicit(&requests, memory_order_acquire);
}

size_t oct_os_requests(void)
{
    return load_relaxed(requests);
}

size_t oct_os_page_size(void)
{
    static atomic_size_t page_size;

    if (UNLIKELY(load_relaxed(page_size) == 0)) {
        oct_options_load();
        store_relaxed(page_size,
                      max_size(oct_os_true_page_size(), load_relaxed(oct_options.page_size)));
    }
    return load_relaxed(page_size);
}

/* Near the end of 32 bits, rounding an address up would give NULL. What lands there is left mapped
 * and unused, so that the next try lands elsewhere. */
static void *map_anywhere(size_t size, size_t alignment, bool sparse)
{
    char *end = (char *)round_down(UINTPTR_MAX - MARGIN, MARGIN);

    alignment = max_size(alignment, oct_os_page_size());
    for (char *start; (start = oct_os_map_near(NULL, size, alignment, sparse));) {
        size_t usable = excess((uintptr_t)end, (uintptr_t)start);

        if (size <= usable)
            return start;
        if (usable > 0)
            oct_os_unmap(start, usable);
    }
    return NULL;
}

static void *cleared(void *start, size_t size)
{
    return !OCT_HAS_PAGING && start ? memset(start, 0, size) : start;
}

void *oct_os_map(size_t size, size_t alignment, bool sparse)
{
    return cleared(map_anywhere(size, alignment, sparse), size);
}

void *oct_os_map_as_purged(size_t size, size_t alignment)
{
    return map_anywhere(size, alignment, false);
}

/* The search starts at the top, away from a program that is not position-independent, and from its
 * break. */
void *oct_os_map_low(size_t size, size_t alignment)
{
    size_t padded = round_up(size + alignment, MARGIN);

    for (size_t hint = excess(LOW_END - MARGIN, padded); hint >= MARGIN;
         hint = excess(hint, LOW_STRIDE)) {
        char *start =
            oct_os_map_near((char *)hint, size, max_size(alignment, oct_os_page_size()), true);

        if (!start || (uintptr_t)start <= LOW_END - size)
            return cleared(start, size);
        oct_os_unmap(start, size);
    }
    return NULL;
}

void oct_os_purge_within(const void *start, size_t size)
{
    char *from = align_up(start, oct_os_page_size());
    char *to = align_down((const char *)start + size, oct_os_page_size());

    if (from < to)
        oct_os_purge(from, distance(from, to));
}
