/* Additions to malloc from BSD and its descendants. Plain free and realloc take every block where
 * Octavo replaces them; elsewhere oct_free and oct_realloc do. */
#ifndef OCTAVO_BSD_H
#define OCTAVO_BSD_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Prints the free and used blocks of each size, from 8 to 8192, on standard error. Returns 0.
 * It displaces the mstats of <zone.h> and of <malloc/malloc.h>. */
#undef mstats
#if !defined(OCTAVO_MSTATS) || !defined(__ELF__)
#define OCTAVO_MSTATS
int mstats(const char *label);
#else
int oct_bsd_mstats(const char *label) __asm__("mstats");
#define mstats(label) oct_bsd_mstats(label)
#endif

#ifndef OCTAVO_REALLOCF
#define OCTAVO_REALLOCF
/* Like the program's realloc, whether or not that is Octavo's, but frees the block on failure. */
void *reallocf(void *block, size_t size);
#endif

/* Allocates in the zone of `neighbour`, and on its page when there is room. With NULL, it starts a
 * cluster on a page that keeps room for more. */
void *palloc(void *neighbour, size_t size);

/* These allocate `count` adjacent blocks in ascending order, all or none, each to be freed by
 * itself. They fill in and return `blocks`; if that is NULL, a new array, which the caller frees
 * too. The first zeroes its blocks, and the other two are one call. */
void **independent_calloc(size_t count, size_t size, void **blocks);
void **independent_comalloc(size_t count, size_t *sizes, void **blocks);
void **mmmalloc(size_t count, size_t *sizes, void **blocks);

/* Frees each block and sets its entry to NULL. Returns how many it could not free: 0. */
size_t bulk_free(void **blocks, size_t count);

#ifdef __cplusplus
}
#endif

#endif
