/* Guard pages. Linux 6.13 has guards that cost no mapping; before that each takes two of the 65,530
 * that a process may have. */
#include "guard_page.h"

#include "error.h"
#include "os/os.h"
#include "os/report.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

#define MOST_PROTECTED_BLOCKS 25000

enum method {
    METHOD_UNKNOWN,
    METHOD_MARKERS,
    METHOD_PROTECTION
};

static atomic_uint method;
static atomic_size_t protected_blocks;
static struct sigaction earlier_action;

static size_t open_size(const struct block *block)
{
    return block->capacity - oct_os_page_size();
}

static bool close_pages(char *start, size_t size)
{
    return load_relaxed(method) == METHOD_MARKERS ? oct_os_mark_guard(start, size, true)
                                                  : oct_os_protect(start, size, true);
}

static void note_touch(struct view *view)
{
    struct trace trace;

    oct_history_capture(&trace, NULL);
    view->history = oct_history_add_trace(view->history, EVENT_TOUCHED, &trace);
    view->flags |= PADDED_TOUCHED;
    oct_guard_page_unwatch(view);
    oct_view_write(view);
}

/* A fault that is not ours goes to whoever had the signal before. */
static void pass_on(int signal, siginfo_t *info, void *machine)
{
    if (earlier_action.sa_handler == SIG_DFL || earlier_action.sa_handler == SIG_IGN) {
        sigaction(signal, &earlier_action, NULL);
        if (info->si_code <= 0)
            raise(signal);
    } else if (earlier_action.sa_flags & SA_SIGINFO) {
        earlier_action.sa_sigaction(signal, info, machine);
    } else {
        earlier_action.sa_handler(signal);
    }
}

/* Returns whether the fault was ours. An instruction cannot be skipped, so a bad one ends the
 * program whatever on_error says. Another thread may just have opened a watched block. */
static bool explain_fault(const char *address)
{
    struct view view;

    if (!oct_view_lock_free(address, &view) || view.state < STATE_FREED ||
        !(view.flags & PADDED_PAGED))
        return false;
    if (view.state == STATE_FREED ||
        distance(view.block.start, address) >= open_size(&view.block)) {
        oct_error_defer(view.state == STATE_LIVE ? OCT_ERROR_OVERRUN : OCT_ERROR_USE_AFTER_FREE,
                        &view, address, "touched", "");
        oct_errors_report((struct call){"the program", NULL}, true);
        abort();
    }
    if (view.flags & PADDED_WATCHED)
        note_touch(&view);
    return view.flags & PADDED_TOUCHED;
}

static void on_fault(int signal, siginfo_t *info, void *machine)
{
    if (info->si_code <= 0 || !explain_fault(info->si_addr))
        pass_on(signal, info, machine);
}

/* An emulator may accept the advice and do nothing, so one guard is put to the test. */
static void choose_method(char *page, size_t size)
{
    static atomic_uint handling;
    struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    bool marked = oct_os_mark_guard(page, size, true);

    store_relaxed(method, marked && !oct_os_is_readable(page) ? METHOD_MARKERS : METHOD_PROTECTION);
    if (!atomic_exchange(&handling, 1)) {
        sigaction(SIGSEGV, &action, &earlier_action);
        /* glibc fills most of the mask from its stack, and stale pointers would hide leaks. */
        memset(&earlier_action.sa_mask, 0, sizeof earlier_action.sa_mask);
    }
}

bool oct_guard_page_add(const struct block *block)
{
    static atomic_uint warned;
    char *page = block->start + open_size(block);

    if (load_relaxed(method) == METHOD_UNKNOWN)
        choose_method(page, oct_os_page_size());

    bool counts = load_relaxed(method) == METHOD_PROTECTION;
    if ((!counts || load_relaxed(protected_blocks) < MOST_PROTECTED_BLOCKS) &&
        close_pages(page, oct_os_page_size())) {
        if (counts)
            atomic_fetch_add(&protected_blocks, 1);
        return true;
    }
    if (!atomic_exchange(&warned, 1))
        oct_say("octavo: the kernel allows no more guard pages; some blocks get guard bytes only");
    return false;
}

void oct_guard_page_cover(const struct view *view)
{
    if (load_relaxed(method) == METHOD_PROTECTION)
        oct_os_purge(view->block.start, open_size(&view->block));
    close_pages(view->block.start, open_size(&view->block));
}

/* The engine must never get a closed page back, so a refusal is tried again. */
void oct_guard_page_remove(struct view *view)
{
    const struct block *block = &view->block;
    bool marked = load_relaxed(method) == METHOD_MARKERS;

    oct_guard_page_unwatch(view);
    for (unsigned attempts = 0; !(marked ? oct_os_mark_guard(block->start, block->capacity, false)
                                         : oct_os_protect(block->start, block->capacity, false));
         attempts++)
        oct_os_yield(attempts);
    if (!marked)
        atomic_fetch_sub(&protected_blocks, 1);
}

/* A marker would drop the page's contents. Protecting the guard too lets neighbours share one
 * mapping. */
static bool set_watch(const struct block *block, bool closed)
{
    size_t size = load_relaxed(method) == METHOD_MARKERS ? block->capacity : open_size(block);

    return oct_os_protect(block->start, size, closed);
}

bool oct_guard_page_watch(struct view *view)
{
    view->flags = (view->flags & ~(unsigned)PADDED_TOUCHED) | PADDED_WATCHED;
    oct_view_write(view);
    if (set_watch(&view->block, true))
        return true;
    view->flags &= ~(unsigned)PADDED_WATCHED;
    oct_view_write(view);
    return false;
}

void oct_guard_page_unwatch(struct view *view)
{
    if (!(view->flags & PADDED_WATCHED))
        return;
    if (!set_watch(&view->block, false)) {
        oct_say("octavo: too many blocks were touched: raise the kernel's vm.max_map_count");
        abort();
    }
    view->flags &= ~(unsigned)PADDED_WATCHED;
}
