/* Guard pages. Linux 6.13 has guard markers, which cost no mapping. Before that, and in locked
 * memory, a block is protected with mprotect and takes two of the 65,530 that a process may have.
 */
#include "guard_page.h"

#include "error.h"
#include "os/os.h"
#include "os/report.h"
#include "system.h"

#include <stdlib.h>

#define MOST_PROTECTED_BLOCKS 25000

enum markers {
    MARKERS_UNTRIED,
    MARKERS_WORK,
    MARKERS_MISSING
};

static atomic_uint markers;
static atomic_size_t protected_blocks;

static size_t open_size(const struct block *block)
{
    return block->capacity - oct_os_page_size();
}

/* An emulator may accept the advice and do nothing, so the first marker is put to the test. */
static bool mark(char *start, size_t size)
{
    if (load_relaxed(markers) == MARKERS_MISSING || !oct_os_mark_guard(start, size, true))
        return false;
    if (load_relaxed(markers) == MARKERS_UNTRIED)
        store_relaxed(markers, oct_os_is_readable(start) ? MARKERS_MISSING : MARKERS_WORK);
    return load_relaxed(markers) == MARKERS_WORK;
}

static bool protect_another(char *start, size_t size)
{
    if (load_relaxed(protected_blocks) >= MOST_PROTECTED_BLOCKS ||
        !oct_os_protect(start, size, true))
        return false;
    atomic_fetch_add(&protected_blocks, 1);
    return true;
}

/* The engine must never get a closed page back. So a refusal ends the program. */
static void must_open(char *start, size_t size, bool marked)
{
    if (!oct_os_open_pages(start, size, marked)) {
        oct_say("octavo: the system will not open a guard page%s",
                OCT_OS_LINUX ? ": raise its vm.max_map_count" : "");
        abort();
    }
}

static void unprotect(char *start, size_t size)
{
    must_open(start, size, false);
}

static void unmark(char *start, size_t size)
{
    if (load_relaxed(markers) == MARKERS_WORK)
        must_open(start, size, true);
}

unsigned oct_guard_page_add(const struct block *block)
{
    static atomic_uint catching, warned;
    char *page = block->start + open_size(block);

    if (!load_relaxed(catching) && !atomic_exchange(&catching, 1))
        oct_crash_catch(true);
    if (mark(page, oct_os_page_size()))
        return PADDED_PAGED;
    if (protect_another(page, oct_os_page_size()))
        return PADDED_PAGED | PADDED_PROTECTED;
    if (!atomic_exchange(&warned, 1))
        oct_say("octavo: the system allows no more guard pages; some blocks get red zones only");
    return 0;
}

void oct_guard_page_set(const struct view *view, bool closed)
{
    char *page = view->block.start + open_size(&view->block);

    ASSERT(view->flags & PADDED_PAGED && view->state == STATE_LIVE);
    if (view->flags & PADDED_PROTECTED)
        oct_os_protect(page, oct_os_page_size(), closed);
    else
        oct_os_mark_guard(page, oct_os_page_size(), closed);
}

/* The kernel puts no marker in pages that the program has locked. */
void oct_guard_page_cover(struct view *view)
{
    char *start = view->block.start;
    size_t size = open_size(&view->block);

    ASSERT(view->flags & PADDED_PAGED);
    if (!(view->flags & PADDED_PROTECTED) && mark(start, size))
        return;
    oct_os_purge(start, size);
    if (view->flags & PADDED_PROTECTED)
        oct_os_protect(start, size, true);
    else if (protect_another(start, size))
        view->flags |= PADDED_PROTECTED;
}

void oct_guard_page_remove(struct view *view)
{
    oct_guard_page_unwatch(view);
    unmark(view->block.start, view->block.capacity);
    if (view->flags & PADDED_PROTECTED) {
        unprotect(view->block.start, view->block.capacity);
        atomic_fetch_sub(&protected_blocks, 1);
    }
}

/* A marker would drop the pages' contents. Protecting the marked guard page too lets neighbours
 * share one mapping. */
static size_t watched_size(const struct view *view)
{
    return view->flags & PADDED_PROTECTED ? open_size(&view->block) : view->block.capacity;
}

bool oct_guard_page_watch(struct view *view)
{
    view->flags = (view->flags & ~(unsigned)PADDED_TOUCHED) | PADDED_WATCHED;
    oct_view_write(view);
    if (oct_os_protect(view->block.start, watched_size(view), true))
        return true;
    view->flags &= ~(unsigned)PADDED_WATCHED;
    oct_view_write(view);
    return false;
}

void oct_guard_page_unwatch(struct view *view)
{
    if (view->flags & PADDED_WATCHED)
        unprotect(view->block.start, watched_size(view));
    view->flags &= ~(unsigned)PADDED_WATCHED;
}

/* An instruction cannot be skipped, so a bad one ends the program whatever on_error says. Another
 * thread may just have opened a watched block. */
bool oct_guard_page_handles(const void *address, const void *context)
{
    struct view view;

    if (!oct_view_lock_free(address, &view) || view.state < STATE_FREED ||
        !(view.flags & PADDED_PAGED))
        return false;
    if (view.state == STATE_FREED ||
        distance(view.block.start, address) >= open_size(&view.block)) {
        oct_error_touched(view.state == STATE_LIVE ? OCT_ERROR_OVERRUN : OCT_ERROR_USE_AFTER_FREE,
                          &view, address, context);
        abort();
    }
    if (view.flags & PADDED_WATCHED) {
        view.history =
            history_add_call(view.history, EVENT_TOUCHED,
                             oct_stack_interrupted(context, load_relaxed(oct_options.stack)));
        view.flags |= PADDED_TOUCHED;
        oct_guard_page_unwatch(&view);
        oct_view_write(&view);
    }
    return view.flags & PADDED_TOUCHED;
}
