/* See pager.h. */
#include "pager.h"

#include "dice.h"
#include "store.h"

struct page {
    struct entry entry;
    uintptr_t number;
    struct ring age;
};

/* Pages by number, and in a ring from the most recently used to the least. */
struct page_set {
    struct table table;
    struct ring ages;
};

static struct pool pages = {.record_size = sizeof(struct page)};
static struct page_set resident, window;
static struct paging figures;
static uint64_t windows, pages_in_windows;

void pager_start(size_t frames, size_t page_size)
{
    figures = (struct paging){.frames = frames, .page_size = page_size};
    ring_start(&resident.ages);
    ring_start(&window.ages);
}

static void use(struct page_set *set, uintptr_t number)
{
    size_t hash = (size_t)scramble(number);
    struct page *page = (struct page *)table_chain(&set->table, hash);
    while (page && page->number != number)
        page = (struct page *)page->entry.next;
    if (page) {
        ring_remove(&page->age);
    } else {
        page = pool_take(&pages);
        page->number = number;
        table_add(&set->table, &page->entry, hash);
    }
    ring_add(&set->ages, &page->age);
}

static void keep_newest(struct page_set *set, size_t count)
{
    while (set->table.count > count) {
        struct page *page = RING_OWNER(set->ages.previous, struct page, age);
        ring_remove(&page->age);
        table_remove(&set->table, &page->entry);
        pool_give(&pages, page);
    }
}

static void refer_to(uintptr_t number)
{
    size_t before = resident.table.count;
    use(&resident, number);
    figures.faults += resident.table.count - before;
    keep_newest(&resident, figures.frames);

    use(&window, number);
    if (window.table.count > figures.peak_working_set)
        figures.peak_working_set = window.table.count;
    if (++figures.references % WORKING_SET_WINDOW == 0) {
        windows++;
        pages_in_windows += window.table.count;
        keep_newest(&window, 0);
    }
}

void pager_touch(const void *address, size_t length)
{
    if (length == 0)
        return;
    uintptr_t last = ((uintptr_t)address + length - 1) / figures.page_size;
    for (uintptr_t number = (uintptr_t)address / figures.page_size; number <= last; number++)
        refer_to(number);
}

/* An unfinished window counts only if it is the first. */
struct paging pager_figures(void)
{
    figures.mean_working_set =
        windows ? (double)pages_in_windows / (double)windows : (double)window.table.count;
    return figures;
}
