/* Memory is copied through a pipe, so that a page that cannot be read is an error, not a signal.
 * The caller holds the print lock, which covers the buffers. */
#include "reader.h"

#include "proc.h"

#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>

#define PIECE (4 * KIB)

static _Alignas(16) char copy[PIECE];

/* An entry of the page map says "present" or "swapped" in its top two bits. */
static size_t read_page_map(const struct reader *reader, uintptr_t address, uint64_t *entries,
                            size_t count)
{
    long got = kernel(SYS_pread64, (uintptr_t)reader->page_map, (uintptr_t)entries,
                      count * sizeof *entries, address / getauxval(AT_PAGESZ) * sizeof *entries, 0);

    return got > 0 ? (size_t)got / sizeof *entries : 0;
}

static void ignore_line(const char *line, void *context)
{
    (void)line, (void)context;
}

/* /proc/self shows no memory once the first thread has left by pthread_exit. The page map is closed
 * to a process that has changed its user, and under an emulator it may be another's. */
bool oct_reader_open(struct reader *reader)
{
    uint64_t entry = 0;
    char path[32];

    reader->directory = oct_proc_each_line("/proc/self/maps", ignore_line, NULL)
                            ? "/proc/self"
                            : "/proc/thread-self";
    if (kernel(SYS_pipe2, (uintptr_t)reader->pipe, O_CLOEXEC | O_NONBLOCK, 0, 0, 0) != 0)
        return false;
    snprintf(path, sizeof path, "%s/pagemap", reader->directory);
    reader->page_map = sizeof(void *) == 8 ? proc_open(path) : -1;
    if (read_page_map(reader, (uintptr_t)&entry, &entry, 1) == 0 || entry >> 62 == 0) {
        proc_close(reader->page_map);
        reader->page_map = -1;
    }
    return true;
}

void oct_reader_close(const struct reader *reader)
{
    proc_close(reader->page_map);
    proc_close(reader->pipe[0]);
    proc_close(reader->pipe[1]);
}

/* The buffer is itself among the roots, so it is wiped after each use. */
static void read_all(const struct reader *reader, uintptr_t start, uintptr_t end,
                     copy_visitor *visit, void *context)
{
    for (size_t size; start < end; start += size) {
        char *to = copy + start % PIECE;

        size = min_size(end - start, PIECE - start % PIECE);

        long got = kernel(SYS_write, (uintptr_t)reader->pipe[1], start, size, 0, 0);
        if (got > 0 &&
            kernel(SYS_read, (uintptr_t)reader->pipe[0], (uintptr_t)to, (size_t)got, 0, 0) == got)
            visit(to, (size_t)got, start, context);
        memset(to, 0, size);
    }
}

void oct_reader_read(const struct reader *reader, uintptr_t start, uintptr_t end,
                     copy_visitor *visit, void *context)
{
    static uint64_t entries[2048];
    size_t page = getauxval(AT_PAGESZ);

    while (reader->page_map >= 0 && start < end) {
        size_t pages = (round_up(end, page) - round_down(start, page)) / page;
        size_t count = read_page_map(reader, start, entries, min_size(pages, LENGTH_OF(entries)));

        if (count == 0)
            break;
        for (size_t i = 0; i < count; i++, start = round_down(start, page) + page)
            if (entries[i] >> 62)
                read_all(reader, start, min_size(round_down(start, page) + page, end), visit,
                         context);
    }
    read_all(reader, start, end, visit, context);
}
