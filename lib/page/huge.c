/* When to ask for huge pages. */
#include "huge.h"

#include "os/options.h"
#include "os/os.h"

/* The last huge page is part empty: from these sizes on, that is a small share. */
#define LARGE_POOL        (6 * MIB)
#define LARGE_FRUGAL_POOL (64 * MIB)

void oct_huge_record(const char *start, size_t size, bool huge)
{
    for (const char *page = align_down(start, HUGE_PAGE); page < start + size; page += HUGE_PAGE)
        if (is_huge(page) != huge)
            store_relaxed(LEAF_ENTRY(huge, page, HUGE_PAGE), huge);
}

void oct_huge_set(char *start, size_t size, bool huge)
{
    char *from = align_down(start, HUGE_PAGE), *to = align_up(start + size, HUGE_PAGE);

    while (from < to && is_huge(from) == huge)
        from += HUGE_PAGE;
    while (from < to && is_huge(to - HUGE_PAGE) == huge)
        to -= HUGE_PAGE;
    if (from < to) {
        oct_os_advise_huge(from, distance(from, to), huge);
        oct_huge_record(from, distance(from, to), huge);
    }
}

/* With larger pages, a huge one has 32 MiB or more. */
bool oct_huge_suits(const struct pool *pool, size_t size)
{
    return load_relaxed(oct_options.huge_pages) && oct_os_page_size() == 4 * KIB &&
           pool_used(pool) + size >= (pool->density.frugal ? LARGE_FRUGAL_POOL : LARGE_POOL);
}

void oct_huge_consider(struct pool *pool, const struct span *run, char *start, size_t size,
                       enum touch touch)
{
    char *from = higher(align_down(start, HUGE_PAGE), align_up(run->start, HUGE_PAGE));
    char *to = lower(align_up(start + size, HUGE_PAGE), align_down(span_end(run), HUGE_PAGE));

    if (from >= to)
        return;

    bool suits = oct_huge_suits(pool, touch == TOUCH_EAGER ? LARGE_POOL : size);
    size = distance(from, to);
    oct_huge_set(from, size, suits && touch != TOUCH_UNKNOWN);
}
