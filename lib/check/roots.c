/* Finding and reading the roots. */
#include "roots.h"

#include "core/arena.h"
#include "proc.h"
#include "sort.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LARGEST_THREAD_DATA (256 * KIB) /* between a stack and the end of its mapping */

struct range {
    uintptr_t start, end;
};

struct mapping {
    struct range range;
    bool is_root, is_touched;
    bool is_first_stack;
    bool is_guarded; /* it is anonymous and lies above a closed mapping, as libc's stacks do */
};

struct scan {
    const struct root_search *search;
    struct scratch ours; /* ranges, in order */
    size_t next_of_ours;
    struct range read_only, closed; /* the last such mappings */
    struct mapping mapping;         /* the one at hand */
};

/* libc copies this to the top of each thread's stack, and keeps the stack when the thread ends. */
static _Thread_local volatile uint32_t stack_mark[4] = {0x0C7A7057, 0xAC4B1E55, 0x9E3779B9,
                                                        0x5EA4C4ED};
static atomic_uint forked_with_threads, lost_threads;

static void before_fork(void)
{
    store_relaxed(forked_with_threads, !SINGLE_THREADED);
}

static void in_child(void)
{
    store_relaxed(lost_threads, load_relaxed(forked_with_threads));
}

void oct_roots_watch_forks(void)
{
    static struct oct_fork_handlers handlers = {.prepare = before_fork, .child = in_child};

    oct_at_fork(&handlers);
}

static void exclude(const void *start, size_t size, void *context)
{
    struct scratch *ours = context;
    struct range *last = ours->count ? (struct range *)ours->items + ours->count - 1 : NULL;

    if (last && last->end == (uintptr_t)start)
        last->end += size;
    else if ((last = oct_scratch_add(ours, sizeof *last)))
        *last = (struct range){(uintptr_t)start, (uintptr_t)start + size};
}

static bool by_start(const void *a, const void *b)
{
    return ((const struct range *)a)->start < ((const struct range *)b)->start;
}

/* The list names itself last, in a place that is taken first: it may move as it grows. */
static void list_ours(struct scratch *ours, const struct scratch *scratches, size_t count)
{
    exclude(NULL, 0, ours);
    for (struct span *span = oct_map_next_span(NULL); span;
         span = oct_map_next_span(span_end(span)))
        exclude(span->start, span->size, ours);
    oct_map_each_table(exclude, ours);
    exclude(oct_arenas, sizeof oct_arenas, ours);
    for (size_t i = 0; i < count; i++)
        if (scratches[i].items)
            exclude(scratches[i].items, scratches[i].mapped, ours);
    if (ours->failed)
        return;
    *(struct range *)ours->items =
        (struct range){(uintptr_t)ours->items, (uintptr_t)ours->items + ours->mapped};
    oct_sort(ours->items, ours->count, sizeof(struct range), by_start);
}

static void read_range(const struct scan *scan, uintptr_t start, uintptr_t end)
{
    oct_reader_read(scan->search->reader, start, end, scan->search->visit, scan->search->context);
}

static void read_unless_ours(struct scan *scan, uintptr_t start, uintptr_t end)
{
    const struct range *ours = scan->ours.items;

    for (; scan->next_of_ours < scan->ours.count; scan->next_of_ours++) {
        const struct range *next = &ours[scan->next_of_ours];

        read_range(scan, start, min_size(next->start, end));
        if (next->end >= end)
            return;
        start = max_size(start, next->end);
    }
    read_range(scan, start, end);
}

static bool holds(struct range range, uintptr_t address)
{
    return address - range.start < range.end - range.start;
}

static void find_mark(const char *copy, size_t size, uintptr_t address, void *context)
{
    const uint32_t *words = (const void *)copy;

    for (size_t i = 0; i + LENGTH_OF(stack_mark) <= size / sizeof *words; i++)
        if (words[i] == stack_mark[0] && words[i + 1] == stack_mark[1] &&
            words[i + 2] == stack_mark[2] && words[i + 3] == stack_mark[3])
            *(uintptr_t *)context = address + i * sizeof *words;
}

/* All of an ended thread's stack is dead but libc's record of the thread, which is as far from the
 * mark as ours is. */
static uintptr_t end_of_ended_stack(const struct scan *scan, struct range range)
{
    uintptr_t mark = 0;

    oct_reader_read(scan->search->reader,
                    range.end - min_size(range.end - range.start, LARGEST_THREAD_DATA), range.end,
                    find_mark, &mark);
    if (!mark)
        return range.start;
    return max_size(range.start, mark - excess((uintptr_t)stack_mark, (uintptr_t)pthread_self()));
}

/* Where the live part of a mapping starts. A stack that the program made may share its mapping with
 * other data, so only a guarded one with a single thread's record above it has a dead part. */
static uintptr_t live_start(const struct scan *scan, const struct mapping *mapping)
{
    const struct threads *threads = scan->search->threads;
    const struct thread_state *all = threads->list.items;
    uintptr_t start = mapping->range.start;
    size_t users = 0;

    for (size_t i = 0; i < threads->list.count; i++) {
        bool runs_here = holds(mapping->range, all[i].live_from);
        bool has_record_here = holds(mapping->range, all[i].descriptor);

        users += runs_here || has_record_here;
        if (runs_here && (mapping->is_first_stack || (mapping->is_guarded && has_record_here &&
                                                      all[i].descriptor > all[i].live_from)))
            start = round_down(all[i].live_from, sizeof(void *));
    }
    if (users == 0 && mapping->is_guarded && threads->is_complete && !load_relaxed(lost_threads))
        return round_down(end_of_ended_stack(scan, mapping->range), sizeof(void *));
    return users == 1 ? start : mapping->range.start;
}

static void finish_mapping(struct scan *scan)
{
    const struct mapping *mapping = &scan->mapping;

    if (mapping->is_root && mapping->is_touched)
        read_unless_ours(scan, live_start(scan, mapping), mapping->range.end);
}

/* Reading a device's memory may have effects. */
static void begin_mapping(struct scan *scan, struct range range, const char *rest)
{
    const char *device = strstr(rest, " /dev/");
    bool is_file = strchr(rest, '/');

    /* A module's data may have been sealed after it got its pointers, as in a static glibc. */
    if (strncmp(rest, " r--p", 5) == 0)
        scan->read_only = range;
    else if (range.start == scan->read_only.end && is_file)
        range.start = scan->read_only.start;
    scan->mapping =
        (struct mapping){.range = range,
                         .is_root = strncmp(rest, " rw", 3) == 0 &&
                                    (!device || strstr(device, "/zero") || strstr(device, "/shm/")),
                         .is_touched = true,
                         .is_first_stack = strstr(rest, " [stack]"),
                         .is_guarded = !is_file && range.start == scan->closed.end};
    if (strncmp(rest, " ---p", 5) == 0)
        scan->closed = range;
}

/* In smaps, figures follow each mapping's line. */
static void read_line(const char *line, void *context)
{
    struct scan *scan = context;
    char *rest;
    uintptr_t start = strtoul(line, &rest, 16);

    if (*rest == '-') {
        struct range range = {start, strtoul(rest + 1, &rest, 16)};

        finish_mapping(scan);
        begin_mapping(scan, range, rest);
    } else if (strncmp(line, "Rss:", 4) == 0) {
        scan->mapping.is_touched = strtoul(line + 4, NULL, 10) > 0;
    } else if (strncmp(line, "Swap:", 5) == 0 || strstr(line, "_Hugetlb:")) {
        scan->mapping.is_touched |= strtoul(strchr(line, ':') + 1, NULL, 10) > 0;
    }
}

/* With no page map, smaps still tells of a reservation that is wholly untouched. */
bool oct_roots_each(const struct root_search *search)
{
    struct scan scan = {.search = search};
    bool needs_figures = search->reader->page_map < 0 && sizeof(void *) == 8;
    char path[32];

    list_ours(&scan.ours, search->scratches, search->scratch_count);
    snprintf(path, sizeof path, "%s/%s", search->reader->directory,
             needs_figures ? "smaps" : "maps");

    bool done = !scan.ours.failed && oct_proc_each_line(path, read_line, &scan);
    finish_mapping(&scan);
    oct_scratch_end(&scan.ours);
    return done;
}
