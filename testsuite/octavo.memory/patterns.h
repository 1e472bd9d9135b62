/* Ways of using memory that make allocators hold too much of it. The tests bound what Octavo holds,
 * and the benchmarks set that beside the peers. They use the libc names alone. */
#ifndef PATTERNS_H
#define PATTERNS_H

#include <stddef.h>

struct pattern {
    const char *name;
    void (*run)(void);
};

/* In the first list every block is filled. In the second most of each stays untouched. Both end
 * with a null name. */
extern const struct pattern freeing_patterns[], sparse_patterns[];

/* The program defines this. A pattern calls it at each moment that matters, while it has `live`
 * usable bytes in blocks; the stacks of its threads count as live too. */
void observe(size_t live);

#endif
