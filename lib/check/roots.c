/* Finding and reading the roots. Nothing here allocates or uses stdio. */
#include "roots.h"

#include "core/arena.h"
#include "sort.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PIECE (4 * KIB)
#define VAST  (64 * MIB)

struct stretch {
    uintptr_t start, end;
};

struct search {
    struct scratch ours; /* stretches, in order */
    size_t next_of_ours;
    struct stretch read_only; /* the last such mapping */
    bool is_private;          /* the mapping at hand */
    int pipe[2], page_map;
    root_visitor *visit;
    void *context;
};

static void exclude(const void *start, size_t size, void *context)
{
    struct scratch *ours = context;
    struct stretch *last = ours->count ? (struct stretch *)ours->items + ours->count - 1 : NULL;

    if (last && last->end == (uintptr_t)start)
        last->end += size;
    else if ((last = oct_scratch_add(ours, sizeof *last)))
        *last = (struct stretch){(uintptr_t)start, (uintptr_t)start + size};
}

static bool by_start(const void *a, const void *b)
{
    return ((const struct stretch *)a)->start < ((const struct stretch *)b)->start;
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
    *(struct stretch *)ours->items =
        (struct stretch){(uintptr_t)ours->items, (uintptr_t)ours->items + ours->mapped};
    oct_sort(ours->items, ours->count, sizeof(struct stretch), by_start);
}

/* Through a pipe, so that a page that cannot be read is an error and not a signal. */
static void read_range(const struct search *search, uintptr_t start, uintptr_t end)
{
    _Alignas(uintptr_t) char copy[PIECE];

    for (size_t size; start < end; start += size) {
        size = min_size(end - start, PIECE - start % PIECE);

        long got = syscall(SYS_write, search->pipe[1], start, size);
        if (got > 0 && syscall(SYS_read, search->pipe[0], copy, got) == got)
            search->visit(copy, (size_t)got, search->context);
    }
}

/* A runtime may reserve terabytes. The kernel's page map tells which private pages have ever been
 * touched: their entries say "present" or "swapped". */
static void read_touched(const struct search *search, uintptr_t start, uintptr_t end)
{
    uint64_t entries[PIECE / sizeof(uint64_t)];
    size_t page = getauxval(AT_PAGESZ);

    while (sizeof start == 8 && search->is_private && end > start && end - start >= VAST &&
           start % page == 0 &&
           pread(search->page_map, entries, sizeof entries,
                 (off_t)(start / page * sizeof *entries)) == sizeof entries)
        for (size_t i = 0; i < LENGTH_OF(entries); i++, start += page)
            if (entries[i] >> 62)
                read_range(search, start, start + page);
    read_range(search, start, end);
}

static void read_mapping(struct search *search, uintptr_t start, uintptr_t end)
{
    const struct stretch *ours = search->ours.items;

    for (; search->next_of_ours < search->ours.count; search->next_of_ours++) {
        const struct stretch *next = &ours[search->next_of_ours];

        read_touched(search, start, min_size(next->start, end));
        if (next->end >= end)
            return;
        start = max_size(start, next->end);
    }
    read_touched(search, start, end);
}

/* Reading a device's memory may have effects. Only the first thread's stack is sure to be a mapping
 * of its own, whose part below the top is dead. */
static void read_line(struct search *search, const char *line, uintptr_t stack_top)
{
    char *rest;
    uintptr_t start = strtoul(line, &rest, 16), end = strtoul(rest + 1, &rest, 16);
    const char *device = strstr(rest, " /dev/");

    /* A module's data may have been sealed after it got its pointers, as in a static glibc. */
    if (strncmp(rest, " r--p", 5) == 0)
        search->read_only = (struct stretch){start, end};
    else if (start == search->read_only.end && strchr(rest, '/'))
        start = search->read_only.start;
    if (stack_top - start < end - start && strstr(rest, " [stack]"))
        start = stack_top;
    search->is_private = rest[4] == 'p';
    if (strncmp(rest, " rw", 3) == 0 &&
        (!device || strstr(device, "/zero") || strstr(device, "/shm/")))
        read_mapping(search, start, end);
}

static void read_maps(struct search *search, int maps, uintptr_t stack_top)
{
    char text[PIECE], line[256];
    size_t length = 0;

    for (long got; (got = syscall(SYS_read, maps, text, sizeof text)) > 0;) {
        for (long i = 0; i < got; i++) {
            if (text[i] == '\n') {
                line[length] = '\0';
                length = 0;
                read_line(search, line, stack_top);
            } else if (length < sizeof line - 1) {
                line[length++] = text[i];
            }
        }
    }
}

bool oct_roots_each(const struct scratch *scratches, size_t count, const void *stack_top,
                    root_visitor *visit, void *context)
{
    struct search search = {.visit = visit, .context = context};
    int maps = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);

    list_ours(&search.ours, scratches, count);

    bool ready =
        maps >= 0 && !search.ours.failed && pipe2(search.pipe, O_CLOEXEC | O_NONBLOCK) == 0;
    if (ready) {
        search.page_map = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
        read_maps(&search, maps, (uintptr_t)stack_top);
        close(search.page_map);
        close(search.pipe[0]);
        close(search.pipe[1]);
    }
    close(maps);
    oct_scratch_end(&search.ours);
    return ready;
}
