/* Reading the program's memory without a fault of either sort: pages that cannot be read are
 * skipped, and so are those that were never touched, where the kernel tells. */
#ifndef OCT_CHECK_READER_H
#define OCT_CHECK_READER_H

#include "base/base.h"

struct reader {
    const char *directory; /* in /proc */
    int pipe[2];
    long page_map; /* negative if there is none */
};

bool oct_reader_open(struct reader *reader);
void oct_reader_close(const struct reader *reader);

/* `copy` holds the `size` bytes at `address`, and is aligned as they are. */
typedef void copy_visitor(const char *copy, size_t size, uintptr_t address, void *context);
void oct_reader_read(const struct reader *reader, uintptr_t start, uintptr_t end,
                     copy_visitor *visit, void *context);

#endif
