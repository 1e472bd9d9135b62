/* What a back end and the code that the back ends share ask of each other, beyond os.h. */
#ifndef OCT_BACKEND_H
#define OCT_BACKEND_H

#include "os.h"

#include <errno.h>

/* The value of a call that may change errno, which is put back. */
#define KEEPING_ERRNO(call)                                                                        \
    ({                                                                                             \
        int errno_before = errno;                                                                  \
        __auto_type result_of_call = (call);                                                       \
        errno = errno_before;                                                                      \
        result_of_call;                                                                            \
    })

/* ---- memory.c ---- */

/* These go around each memory request; the first returns false if that is to fail. They also order
 * the requests, as the system does: whoever maps a range comes after the thread that unmapped it,
 * and takes over its descriptors. */
bool oct_os_may_request(void);
void oct_os_request_ends(void);

/* ---- mappings.c, where only whole mappings can be unmapped ---- */

struct mapping {
    char *start;
    size_t size;
    void *origin; /* what the system gave, before it was aligned */
};

/* Returns false if the table is full. */
bool oct_mapping_add(struct mapping mapping);
/* Finds the mapping that holds `address`, or returns false. */
bool oct_mapping_at(const void *address, struct mapping *found);
/* The back end's part of oct_os_unmap. */
void oct_os_release(const struct mapping *mapping);

/* ---- Each back end ---- */

size_t oct_os_true_page_size(void);

/* As oct_os_map, at `hint` if that is free; but zeros only if OCT_HAS_PAGING. `alignment` is at
 * least a page. */
char *oct_os_map_near(char *hint, size_t size, size_t alignment, bool sparse);
/* What unix.c makes that of. */
char *oct_os_mmap(char *hint, size_t size, bool sparse);

bool oct_os_working_directory(char *to, size_t room);
/* Makes the file if need be. */
bool oct_os_append(const char *path, const char *text, size_t length);
void oct_os_write_stderr(const char *text, size_t length);
/* Windows alone, where a program with windows has no standard error. */
void oct_os_tell_debugger(const char *text, size_t length);

#endif
