/* The search for blocks that nothing points to. Any word that holds an address in a block counts as
 * a pointer to it. */
#include "leaks.h"

#include "guard_page.h"
#include "heap/heap.h"
#include "listing.h"
#include "os/os.h"
#include "os/report.h"
#include "pause.h"
#include "roots.h"
#include "zone/lineage.h"

#include <errno.h>
#include <string.h>

#define MASTER_SIZE 16 /* an entry of a table of master pointers, which starts with its pointer */
#define MAC_STEP    2  /* Mac structures are packed */

enum {
    LISTING,
    PENDING,
    SCRATCHES
};

/* A listed_block stays wanted until it is reached. Those reached and not yet read are pending. */
struct hunt {
    struct scratch scratches[SCRATCHES];
    struct listed_block *blocks;
    size_t count;
    struct listed_block **pending_top;
};

static struct listed_block *block_holding(const struct hunt *hunt, const char *address)
{
    size_t low = 0, high = hunt->count;

    if (!has_table(address))
        return NULL;
    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if ((uintptr_t)hunt->blocks[middle].block.start <= (uintptr_t)address)
            low = middle + 1;
        else
            high = middle;
    }

    /* Every block has a guard behind it, so a pointer to its end is its own. */
    struct listed_block *below = low > 0 ? &hunt->blocks[low - 1] : NULL;
    return below && distance(below->block.start, address) <= below->block.size ? below : NULL;
}

/* A handle leads to its own data, and not to that of the others in its table. */
static void reach(struct hunt *hunt, const char *address)
{
    struct listed_block *target = block_holding(hunt, address);

    if (target && target->block.family == OCT_FAMILY_MASTERS &&
        distance(target->block.start, address) < target->block.size)
        target = block_holding(hunt, *(char **)(void *)align_down(address, MASTER_SIZE));
    if (target && target->wanted) {
        target->wanted = false;
        *hunt->pending_top++ = target;
    }
}

__attribute__((no_sanitize("thread"))) static void scan(struct hunt *hunt, const char *bytes,
                                                        size_t size, size_t step)
{
    typedef const char *loose_pointer __attribute__((may_alias, aligned(1)));

    for (size_t at = 0; at + sizeof(char *) <= size; at += step)
        reach(hunt, *(const loose_pointer *)(bytes + at));
}

static void scan_root(const char *bytes, size_t size, void *context)
{
    scan(context, bytes, size, _Alignof(char *));
}

/* A zone's extra bytes lie among our records, but are the program's. */
static void scan_extra(oct_zone *zone, void *context)
{
    const char *extra = load_relaxed(zone->extra);

    if (extra && !(zone->flags & ZONE_CONTIGUOUS)) {
        const struct span *span = span_at(extra);
        const char *end =
            span->shift ? align_up(extra + 1, class_size(span->shift)) : span_end(span);

        scan_root(extra, distance(extra, end), context);
    }
}

/* A program may have closed pages of a large block itself. */
static void scan_block(struct hunt *hunt, const struct oct_block *block)
{
    size_t step = block->family == OCT_FAMILY_MALLOC ? _Alignof(char *) : MAC_STEP;
    size_t page = oct_os_page_size();
    const char *start = block->start, *end = start + block->size;

    for (const char *at = align_up(start, page); at + page <= end; at += page) {
        if (!oct_os_is_readable(at)) {
            scan(hunt, start, distance(start, at), step);
            start = at + page;
        }
    }
    scan(hunt, start, distance(start, end), step);
}

static void list_unwatched(struct view *view, void *context)
{
    if (view->flags & PADDED_WATCHED) {
        oct_guard_page_unwatch(view);
        oct_view_write(view);
    }
    oct_listing_add(view, context);
}

static bool search(struct hunt *hunt, const void *stack_top)
{
    struct scratch *pending = &hunt->scratches[PENDING];

    for (size_t i = 0; i < hunt->count; i++)
        oct_scratch_add(pending, sizeof(struct listed_block *));
    hunt->pending_top = pending->items;
    if (pending->failed || hunt->scratches[LISTING].failed ||
        !oct_roots_each(hunt->scratches, SCRATCHES, stack_top, scan_root, hunt))
        return false;
    oct_lineage_each(scan_extra, hunt);
    while (hunt->pending_top != pending->items)
        scan_block(hunt, &(*--hunt->pending_top)->block);
    return true;
}

NO_INLINE static size_t hunt_below(const void *stack_top, bool all)
{
    struct hunt hunt = {0};
    struct scratch *listing = &hunt.scratches[LISTING];
    bool frozen = oct_heap_freeze();

    if (frozen)
        oct_pause_threads();
    oct_view_each_in_heap(list_unwatched, listing);
    hunt.blocks = listing->items;
    hunt.count = listing->count;
    for (size_t i = 0; i < hunt.count; i++)
        hunt.blocks[i].wanted = hunt.blocks[i].block.family != OCT_FAMILY_MASTERS;

    bool searched = all || search(&hunt, stack_top);
    if (frozen)
        oct_resume_threads();
    oct_heap_thaw(frozen);
    oct_scratch_end(&hunt.scratches[PENDING]);
    if (!searched) {
        oct_say("octavo: cannot search for leaks without /proc and some free memory");
        listing->count = 0;
    }
    return oct_listing_print(listing, "leak", true);
}

/* The registers that callers may keep pointers in are saved in this frame, above its variable. */
size_t oct_leaks_print(bool all)
{
    volatile int saved_errno = errno;

    __builtin_unwind_init();

    size_t count =
        hunt_below((const void *)round_down((uintptr_t)&saved_errno, sizeof(char *)), all);
    errno = saved_errno;
    return count;
}

void oct_leaks_wipe_stack(void)
{
    char used[2 * KIB];

    memset(used, 0, sizeof used);
    __asm__ volatile("" : : "r"(used) : "memory");
}
