/* The search for blocks that nothing points to. Any word that holds an address in a block counts as
 * a pointer to it. */
#include "leaks.h"

#include "guard_page.h"
#include "heap/heap.h"
#include "listing.h"
#include "os/os.h"
#include "print.h"
#include "roots.h"
#include "suppress.h"
#include "zone/compact.h"
#include "zone/tree.h"

#include <link.h>
#include <string.h>

#define MASTER_SIZE 16 /* an entry of a table of master pointers, which starts with its pointer */
#define MAC_STEP    2  /* Mac structures are packed */

enum {
    LISTING,
    PENDING,
    SCRATCHES
};

/* A listed_block stays wanted until it is reached. Those reached and not yet read are pending. */
struct search {
    struct scratch scratches[SCRATCHES];
    struct listed_block *blocks;
    size_t count;
    struct listed_block **pending_top;
    struct reader reader;
    struct threads threads;
    const void *live_from; /* on this thread's stack */
    size_t mode;           /* the leaks option's value */
    bool stays_paused, spares_sleepers, succeeded;
};

static struct listed_block *block_holding(const struct search *search, const char *address)
{
    size_t low = 0, high = search->count;

    if (!has_table(address))
        return NULL;
    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if ((uintptr_t)search->blocks[middle].block.start <= (uintptr_t)address)
            low = middle + 1;
        else
            high = middle;
    }

    /* Every block has a red zone behind it, so a pointer to its end is its own. */
    struct listed_block *below = low > 0 ? &search->blocks[low - 1] : NULL;
    return below && distance(below->block.start, address) <= below->block.size ? below : NULL;
}

/* A handle leads to its own data, and not to that of the others in its table. */
static void reach(struct search *search, const char *address)
{
    struct listed_block *target = block_holding(search, address);

    if (target && target->block.family == OCT_FAMILY_MASTERS &&
        distance(target->block.start, address) < target->block.size)
        target = block_holding(search, *(char **)(void *)align_down(address, MASTER_SIZE));
    if (target && target->wanted) {
        target->wanted = false;
        *search->pending_top++ = target;
    }
}

__attribute__((no_sanitize("thread"))) static void scan(struct search *search, const char *bytes,
                                                        size_t size, size_t step)
{
    typedef const char *loose_pointer __attribute__((may_alias, aligned(1)));

    for (size_t at = 0; at + sizeof(char *) <= size; at += step)
        reach(search, *(const loose_pointer *)(bytes + at));
}

static void scan_copy(const char *copy, size_t size, uintptr_t address, void *context)
{
    (void)address;
    scan(context, copy, size, _Alignof(char *));
}

/* A zone's extra bytes lie among our records, but are the program's. */
static void scan_extra(oct_zone *zone, void *context)
{
    const char *extra = load_relaxed(zone->extra);

    if (extra && zone->flags & ZONE_RANGE) {
        scan(context, extra, distance(extra, oct_compact_base(zone)), _Alignof(char *));
    } else if (extra && !zone->extra_is_apart && !(zone->flags & ZONE_BUFFER)) {
        scan(context, extra, oct_record_extra(zone), _Alignof(char *));
    } else if (extra && zone->extra_is_apart) {
        const struct span *span = span_at(extra);
        const char *end =
            span->shift ? align_up(extra + 1, class_size(span->shift)) : span_end(span);

        scan(context, extra, distance(extra, end), _Alignof(char *));
    }
}

/* A program may have closed whole pages of a block, or never touched them. In a Mac block, a
 * pointer may lie across two pages, so its closed pages alone are left out. */
static void scan_block(struct search *search, const struct oct_block *block)
{
    size_t page = oct_os_page_size();
    const char *start = block->start, *end = start + block->size;

    if (block->family == OCT_FAMILY_MALLOC && block->size >= 4 * page) {
        oct_reader_read(&search->reader, (uintptr_t)start, (uintptr_t)end, scan_copy, search);
        return;
    }

    size_t step = block->family == OCT_FAMILY_MALLOC ? _Alignof(char *) : MAC_STEP;
    for (const char *at = align_up(start, page); at + page <= end; at += page) {
        if (!oct_os_is_readable(at)) {
            scan(search, start, distance(start, at), step);
            start = at + page;
        }
    }
    scan(search, start, distance(start, end), step);
}

static void list_unwatched(struct view *view, void *context)
{
    if (view->flags & PADDED_WATCHED) {
        oct_guard_page_unwatch(view);
        oct_view_write(view);
    }
    oct_listing_add(view, context);
}

static void scan_pending(struct search *search)
{
    while (search->pending_top != search->scratches[PENDING].items)
        scan_block(search, &(*--search->pending_top)->block);
}

/* What a suppressed block points to is not lost either. */
static bool trace(struct search *search)
{
    bool is_all = search->mode == LEAKS_ALL;

    if (!is_all &&
        !oct_roots_each(&(struct root_search){&search->reader, &search->threads, search->scratches,
                                              SCRATCHES, scan_copy, search}))
        return false;
    if (!is_all)
        oct_tree_each(scan_extra, search);
    scan_pending(search);
    for (struct listed_block *next = search->blocks; next < search->blocks + search->count;
         next++) {
        if (next->wanted && oct_suppresses_leak(next->history)) {
            next->wanted = false;
            if (!is_all)
                scan_block(search, &next->block);
            scan_pending(search);
        }
    }
    return true;
}

static bool list_blocks(struct search *search)
{
    struct scratch *listing = &search->scratches[LISTING], *pending = &search->scratches[PENDING];

    oct_view_each_in_heap(list_unwatched, listing);
    search->blocks = listing->items;
    search->count = listing->count;
    for (struct listed_block *next = search->blocks; next < search->blocks + search->count;
         next++) {
        next->wanted = next->block.family != OCT_FAMILY_MASTERS &&
                       (next->serial != 0 || next->history != NO_HISTORY);
        oct_scratch_add(pending, sizeof(struct listed_block *));
    }
    search->pending_top = pending->items;
    return !listing->failed && !pending->failed;
}

/* A callback of dl_iterate_phdr, so that no thread is paused with the loader's list locked. */
static int search_once(struct dl_phdr_info *module, size_t size, void *context)
{
    struct search *search = context;
    bool frozen = oct_heap_freeze();

    (void)module, (void)size;
    if (search->mode != LEAKS_ALL)
        oct_pause_threads(&search->threads, search->live_from, search->spares_sleepers);
    search->succeeded = list_blocks(search) && oct_reader_open(&search->reader);
    if (search->succeeded) {
        search->succeeded = trace(search);
        oct_reader_close(&search->reader);
    }
    if (!search->stays_paused)
        oct_resume_threads(&search->threads);
    oct_heap_thaw(frozen);
    oct_scratch_end(&search->scratches[PENDING]);
    return 1;
}

static bool found_some(const struct search *search)
{
    for (size_t i = 0; i < search->count; i++)
        if (search->blocks[i].wanted)
            return true;
    return false;
}

/* If the program is to go on, sleeping threads are disturbed only when a first search finds leaks,
 * which their registers might explain. */
NO_INLINE static size_t search_above(const void *live_from, size_t mode, bool *left_paused)
{
    static const char failure[] = "octavo: leak: the search needs /proc, three file descriptors "
                                  "and some free memory, and could not run";
    static struct search search; /* paused threads read it */
    const struct search start = {
        .live_from = live_from, .mode = mode, .stays_paused = left_paused != NULL};
    struct scratch *listing = &search.scratches[LISTING];

    search = start;
    search.spares_sleepers = !left_paused;
    dl_iterate_phdr(search_once, &search);
    if (search.threads.spared_some && found_some(&search)) {
        oct_scratch_end(listing);
        search = start;
        dl_iterate_phdr(search_once, &search);
    }
    if (left_paused)
        *left_paused = search.threads.paused_some;
    if (search.succeeded)
        return oct_listing_print(listing, "leak", "leak");
    oct_scratch_end(listing);
    oct_print_open("leak", failure, failure + strlen("octavo: leak: "));
    oct_print_process();
    oct_print_close();
    return SIZE_MAX;
}

/* The registers that callers may keep pointers in are saved in this frame, above its variable. */
size_t oct_leaks_print(size_t mode, bool *left_paused)
{
    volatile uintptr_t lowest = 0;

    __builtin_unwind_init();
    oct_print_lock();

    size_t count = search_above((const void *)(uintptr_t)&lowest, mode, left_paused);
    oct_print_unlock();
    return count + lowest;
}

void oct_leaks_wipe_stack(void)
{
    char used[3 * KIB / 2];

    memset(used, 0, sizeof used);
    __asm__ volatile("" : : "r"(used) : "memory");
}
