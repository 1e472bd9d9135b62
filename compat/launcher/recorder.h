/* The trace recorder, in three layers: the file, the lines, and the calls that it intercepts. It
 * runs inside malloc, so it allocates nothing, keeps errno, and is no cancellation point. */
#ifndef RECORDER_H
#define RECORDER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* ---- The file ----
 * Lines go straight into a mapped window of the file, so no crash, _exit or exec can lose one. The
 * window is filled with newlines beforehand, so the file is a valid script at every moment. */

enum {
    LONGEST_TRACE_LINE = 128
};

/* Zero is a file not yet opened. */
struct trace_file {
    char *next, *end; /* the unwritten part of the window */
    char *window;
    off_t window_offset;
    size_t growth;
    bool is_open, is_given_up;
};

/* Returns false if no recording was asked for. */
bool trace_file_configure(void);

/* Moves the window so that a line fits at `next`; or says why not, once, and returns false. */
bool trace_file_advance(struct trace_file *file);

/* Cuts off the unused newlines. More may still be written. */
void trace_file_trim(struct trace_file *file);

void trace_complain(const char *cause);

/* ---- The lines ---- */

/* Takes the trace's lock; or returns false if this call is not to be recorded. */
bool trace_enter(void);
void trace_leave(void);

void trace_allocation(const void *block, size_t size, bool zeroed);
void trace_aligned(const void *block, size_t size, size_t alignment);
void trace_resize(const void *old, const void *block, size_t size);
void trace_free(const void *block);

#endif
