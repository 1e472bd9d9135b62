/* Makes the allocator's calls. They are gathered in batches, with every name and value already
 * worked out, so that a batch can be timed as a whole with none of the VM's work inside it. */
#ifndef EXECUTOR_H
#define EXECUTOR_H

#include "failure.h"
#include "heap.h"

struct call {
    enum opcode opcode;
    int thread;
    uint64_t line;
    struct block *block;
    union {
        struct block *other; /* a neighbour, or the second block of an expectation */
        struct zone *zone;
    };
    size_t size;
    union {
        size_t alignment, offset, members_to_come;
        enum result expected;
        bool with_parent; /* the zone is ending because its parent is */
    };
};

void executor_start(void);

/* Adds a call to the batch, for the caller to fill in. Once it has been made, the record of a block
 * or zone that it ends goes back to its pool. */
struct call *executor_add(enum opcode opcode, struct block *block);

/* Names the thread for the calls that follow. */
void executor_use_thread(int thread);
void executor_join_thread(int thread);

/* Makes every call that is waiting. */
void executor_flush(void);

/* Ends the run over a mistake in the script, after the calls that came before it. */
#define MISTAKE(...) (executor_flush(), fail(EXIT_TROUBLE, __VA_ARGS__))

#endif
