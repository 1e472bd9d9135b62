/* A heap profile in memory. The command ends in exit, so it frees little. */
#ifndef HEAP_PROFILE_H
#define HEAP_PROFILE_H

#include "stack/module.h"

#include <stdio.h>

enum moment {
    AT_PEAK,
    AT_END,
    IN_TOTAL,
    MOMENT_COUNT
};

struct amount {
    int64_t bytes, blocks; /* negative for what has shrunk since a base */
};

/* A line of source, or an address that has none. Frames are interned, as are their strings. */
struct frame {
    const char *function; /* "MODULE+0xOFFSET" if it has no name */
    const char *file;     /* or NULL */
    unsigned line;
    const char *label; /* "FUNCTION (FILE:LINE)", which identifies it */
    size_t number;     /* from 0, among all frames */
    bool is_octavos, is_wrapper;
};

/* A call instruction. It has several frames if functions were inlined there, innermost first. */
struct call {
    const struct module *module; /* or NULL */
    uint64_t offset;
    const struct frame **frames;
    size_t frame_count;
};

/* What one call stack has allocated in the zones of one name. */
struct site {
    const char *zone;
    struct amount amounts[MOMENT_COUNT];
    struct call **calls; /* innermost first, as the file has them */
    size_t call_count;
    const struct frame **frames; /* outermost first, once they are named */
    size_t depth;                /* at least 1 */
    size_t holder;               /* the innermost frame that is no wrapper */
};

struct point {
    int64_t milliseconds, bytes;
};

/* An array that grows. */
#define LIST(type)                                                                                 \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count;                                                                              \
    }
#define APPEND(list)                                                                               \
    ((list).items = make_room((list).items, (list).count, sizeof(__typeof__(*(list).items))),      \
     &(list).items[(list).count++])

struct profile {
    const char *path, *program, *reason;
    int64_t pid, rate, milliseconds, peak_milliseconds;
    LIST(struct site) sites;
    LIST(struct call *) calls;
    LIST(struct point) points;
    const struct profile *base; /* which has been subtracted, or NULL */
};

/* support.c. These exit if there is no memory. */
void *allocate(size_t count, size_t size);
void *make_room(void *items, size_t count, size_t size);
/* The item in a tsearch tree that equals `key`; a copy of `key` is added if there is none. */
void *intern(void **tree, const void *key, size_t size, int (*compare)(const void *, const void *));
/* The one copy of a text from the program, with its control characters written as \xNN. */
const char *printable(const char *text);
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

/* read.c. Exits with a message if the file is not a whole profile. */
struct profile *read_profile(const char *path);
/* Orders two calls by module and offset. */
int compare_calls(const void *a, const void *b);

/* frames.c. Patterns are for fnmatch; a NULL one means that nothing is a wrapper. */
void add_wrapper(const char *pattern);
void name_frames(struct profile *profile);
size_t frame_count(void);
const struct frame *frame_numbered(size_t number);

/* sites.c. The sites must be named. Merging leaves them in order of their stacks. */
void subtract_base(struct profile *profile, const struct profile *base);
void merge_sites(struct profile *profile);
void add_amounts(struct amount sums[MOMENT_COUNT], const struct amount amounts[MOMENT_COUNT]);

/* Each of these takes a merged profile. */
void write_holders(FILE *out, const struct profile *profile, enum moment moment, size_t most);
void write_folded(FILE *out, const struct profile *profile, enum moment moment);
void write_pprof(FILE *out, const struct profile *profile, enum moment moment);
void write_html(FILE *out, const struct profile *profile, enum moment moment);

#endif
