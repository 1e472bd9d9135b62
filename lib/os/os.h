/* The system calls. All of them leave errno alone, and the fail_system option can make any memory
 * request among them fail. Addresses and sizes are whole pages. */
#ifndef OCT_OS_H
#define OCT_OS_H

#include "base/base.h"

size_t oct_os_page_size(void);

/* Zeroed memory at a multiple of `alignment`, or NULL. The kernel refuses an absurd size, unless
 * the mapping is `sparse`: not expected to be touched throughout. */
void *oct_os_map(size_t size, size_t alignment, bool sparse);
bool oct_os_unmap(void *start, size_t size);

/* Gives the pages back; they read as zeros from now on. Fails on locked memory. */
bool oct_os_purge(void *start, size_t size);

/* Whether oct_os_remap could take the range, which must be one mapping to the kernel. */
bool oct_os_can_remap(void *start, size_t size);
/* Moves pages over the mapping at `target` and unmaps their old place. After a failure the source
 * is whole, and the target is gone. */
bool oct_os_remap(void *start, size_t size, void *target, size_t target_size);

bool oct_os_advise_huge(void *start, size_t size, bool huge);

/* Close pages to all access, or open them again. A guard marker, from Linux 6.13 on, drops the
 * pages' contents but does not split their mapping. */
bool oct_os_protect(void *start, size_t size, bool closed);
bool oct_os_mark_guard(void *start, size_t size, bool closed);

/* Takes any address that is a multiple of 16. */
bool oct_os_is_readable(const void *address);

/* How much of a range of at most 2 MiB is in memory. */
size_t oct_os_resident_bytes(void *start, size_t size);

/* The number of memory requests made so far. */
size_t oct_os_requests(void);

/* The most that `ulimit -v` and `ulimit -d` let the process map, or SIZE_MAX. */
size_t oct_os_address_limit(void);

unsigned oct_os_processors(void);

/* A coarse clock that wraps round. */
uint32_t oct_os_milliseconds(void);

/* Asks for oct_os_barrier, which is quick to do only while the process has one thread. */
void oct_os_prepare_barrier(void);
bool oct_os_has_barrier(void);
/* Makes every running thread of the process pass a memory barrier. */
void oct_os_barrier(void);

/* Lets other threads run. From FIRST_SLEEP on it sleeps, for longer as `attempts` grows. */
#define FIRST_SLEEP 4
void oct_os_yield(unsigned attempts);

#endif
