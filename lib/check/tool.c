/* valgrind's client requests, and AddressSanitizer's calls for allocators. */
#include "tool.h"

#if defined __ELF__ && __has_include(<valgrind/memcheck.h>)
#include <valgrind/memcheck.h>
#else
#define NOT_SENT(...)                     ((void)0)
#define RUNNING_ON_VALGRIND               0
#define VALGRIND_MAKE_MEM_DEFINED(...)    NOT_SENT()
#define VALGRIND_MAKE_MEM_UNDEFINED(...)  NOT_SENT()
#define VALGRIND_MAKE_MEM_NOACCESS(...)   NOT_SENT()
#define VALGRIND_MALLOCLIKE_BLOCK(...)    NOT_SENT()
#define VALGRIND_RESIZEINPLACE_BLOCK(...) NOT_SENT()
#define VALGRIND_FREELIKE_BLOCK(...)      NOT_SENT()
#endif

/* Only ELF's linkers let a name stay undefined unasked. */
#ifdef __ELF__
__attribute__((weak)) void __asan_poison_memory_region(const volatile void *start, size_t size);
__attribute__((weak)) void __asan_unpoison_memory_region(const volatile void *start, size_t size);
#else
static void (*__asan_poison_memory_region)(const volatile void *, size_t),
    (*__asan_unpoison_memory_region)(const volatile void *, size_t);
#endif

bool oct_has_tool;

void oct_tool_detect(void)
{
    oct_has_tool = RUNNING_ON_VALGRIND || __asan_poison_memory_region;
    if (oct_tool_walks_stacks())
        store_relaxed(oct_options.stack, 1);
    if (RUNNING_ON_VALGRIND) /* it would report the kernel's look at a page of a freed block */
        store_relaxed(oct_options.huge_pages, HUGE_PAGES_NEVER);
}

bool oct_tool_walks_stacks(void)
{
    return RUNNING_ON_VALGRIND;
}

static void set_bounds(const char *start, const char *end, bool is_open)
{
    size_t size = distance(start, end);

    if (is_open)
        (void)VALGRIND_MAKE_MEM_DEFINED(start, size);
    else
        (void)VALGRIND_MAKE_MEM_NOACCESS(start, size);
    if (__asan_poison_memory_region)
        (is_open ? __asan_unpoison_memory_region : __asan_poison_memory_region)(start, size);
}

/* valgrind keeps the call stacks of a block that is named to it, but cannot follow a handle's. */
static void name_block(enum tool_event event, const struct view *view, size_t detail)
{
    bool is_emptied = event == TOOL_RESIZED && view->size == 0; /* which valgrind would refuse */

    if (view_family(view) != OCT_FAMILY_HANDLE) {
        if (event == TOOL_FREED || is_emptied)
            VALGRIND_FREELIKE_BLOCK(view->start, 0);
        if (event == TOOL_ALLOCATED || is_emptied)
            VALGRIND_MALLOCLIKE_BLOCK(view->start, view->size, 0, true);
        else if (event == TOOL_RESIZED)
            VALGRIND_RESIZEINPLACE_BLOCK(view->start, detail, view->size, 0);
    }
    /* The engine may have taken back what was cut off. */
    if (event == TOOL_RESIZED && detail > view->size)
        (void)VALGRIND_MAKE_MEM_DEFINED(view_end(view), detail - view->size);
    if (event != TOOL_FREED && detail < view->size)
        (void)VALGRIND_MAKE_MEM_UNDEFINED(view->start + detail, view->size - detail);
}

void oct_tool_tell(enum tool_event event, const struct view *view, size_t detail)
{
    const char *start = view->block.start, *end = start + view->block.capacity;

    if (!view->padded || view_buffer(view) || view->flags & PADDED_PAGED)
        return;
    if (event > TOOL_CLOSE)
        name_block(event, view, detail);
    if (view->state == STATE_LIVE) {
        set_bounds(start, view->start, event == TOOL_OPEN);
        set_bounds(view_end(view), end, event == TOOL_OPEN);
    } else {
        set_bounds(start, end, event == TOOL_OPEN);
    }
}

static void tell_of_block(struct view *view, void *context)
{
    oct_tool_tell(*(const enum tool_event *)context, view, 0);
}

void oct_tool_tell_zone(enum tool_event event, oct_zone *zone)
{
    if (oct_has_tool)
        oct_view_each_in_zone(zone, tell_of_block, &event);
}
