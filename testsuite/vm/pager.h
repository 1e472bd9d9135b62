/* A simulated virtual memory: a fixed number of page frames, of which a fault takes the least
 * recently used. It sees the script's blocks, and not the allocator's own records. */
#ifndef PAGER_H
#define PAGER_H

#include <stddef.h>
#include <stdint.h>

/* The working set is the number of different pages in a window of this many references. */
enum {
    WORKING_SET_WINDOW = 10000
};

struct paging {
    size_t frames, page_size;
    uint64_t references, faults;
    size_t peak_working_set;
    double mean_working_set;
};

void pager_start(size_t frames, size_t page_size);
void pager_touch(const void *address, size_t length);
struct paging pager_figures(void);

#endif
