/* Where a search for pointers starts: every writable mapping that is not ours, less the dead parts
 * of the threads' stacks. The caller has frozen the heap. */
#ifndef OCT_CHECK_ROOTS_H
#define OCT_CHECK_ROOTS_H

#include "pause.h"
#include "reader.h"

struct root_search {
    const struct reader *reader;
    const struct threads *threads;
    const struct scratch *scratches; /* to leave out */
    size_t scratch_count;
    copy_visitor *visit;
    void *context;
};

/* Returns false if the mappings cannot be read. */
bool oct_roots_each(const struct root_search *search);

/* Call this at start-up. In the child of a fork, the stacks of the threads that did not come along
 * stay roots. */
void oct_roots_watch_forks(void);

#endif
