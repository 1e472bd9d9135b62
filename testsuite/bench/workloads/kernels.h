/* The kernels of the malloc workloads that have files of their own. */
#ifndef BENCH_KERNELS_H
#define BENCH_KERNELS_H

#include "patterns.h"

#define MALLOC_CALLS ((struct calls){.make = heap_malloc, .drop = heap_free})

/* structures.c */
size_t build_trees(struct job job);
size_t interpret(struct job job);
size_t use_aged_heap(struct job job);
size_t walk_blocks(struct job job);

/* miniatures.c */
size_t convert_documents(struct job job);
size_t serve_from_store(struct job job);
size_t trade_results(struct job job);

/* threads.c */
size_t produce_and_consume(struct job job);
size_t inherit_blocks(struct job job);
size_t share_cache_lines(struct job job);

#endif
