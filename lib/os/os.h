/* What Octavo asks of the system. All these calls leave errno alone, and the fail_system option can
 * make any memory request among them fail. Addresses and sizes are whole pages. */
#ifndef OCT_OS_H
#define OCT_OS_H

#include "base/base.h"

/* ---- memory.c ---- */

size_t oct_os_page_size(void);

/* Zeroed memory at a multiple of `alignment`, or NULL. The kernel refuses an absurd size, unless
 * the mapping is `sparse`: not expected to be touched throughout. */
void *oct_os_map(size_t size, size_t alignment, bool sparse);
/* The same, sparse and below 2 GiB. */
void *oct_os_map_low(size_t size, size_t alignment);
bool oct_os_unmap(void *start, size_t size);

/* Gives the pages back; they read as zeros from now on. Before Linux 5.18 it fails on locked ones.
 */
bool oct_os_purge(void *start, size_t size);

/* Purges the pages that lie wholly within a range. */
void oct_os_purge_within(const void *start, size_t size);

/* Makes pages resident, for less than a fault on each would cost. Only a hint. */
void oct_os_populate(void *start, size_t size);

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

/* Whether the 32 bits at any aligned address can be read, and are not all zeros. */
bool oct_os_word_is_set(const void *address);

/* Whether the process is under mlockall, so that all that it maps is resident. The second call
 * finds out from a mapping that is still untouched. */
bool oct_os_is_locked(void);
void oct_os_probe_locking(void *untouched);

/* Purged pages are absent even under mlockall, which promises no faults without MCL_ONFAULT. */
void oct_os_populate_if_locked(const void *start, size_t size);

/* The child of a fork inherits no locks. */
void oct_os_forget_locking(void);

/* mlockall and munlockall for the program, with libc's results and errno. */
int oct_os_lock_all(int flags);
int oct_os_unlock_all(void);

/* The number of memory requests made so far. */
size_t oct_os_requests(void);

/* The most that `ulimit -v` and `ulimit -d` let the process map, or SIZE_MAX. */
size_t oct_os_address_limit(void);

/* ---- threads.c ---- */

/* How many processors this thread, the first one and those that asked before may use between them.
 * Calls must not overlap. */
unsigned oct_os_processors(void);

struct thread_id {
    long process, thread;
};

struct thread_id oct_os_thread_id(void);
/* False if in doubt. */
bool oct_os_thread_has_ended(struct thread_id id);

/* A coarse clock that wraps round. */
uint32_t oct_os_milliseconds(void);

/* Asks for oct_os_barrier, which is quick to do only while the process has one thread. */
bool oct_os_prepare_barrier(void);
/* Makes every running thread of the process pass a memory barrier. A sandbox may refuse. */
bool oct_os_barrier(void);
/* Does the same by waiting for a few clock ticks, as each interrupts the processors. */
void oct_os_wait_for_ticks(void);

/* Lets other threads run. From FIRST_SLEEP on it sleeps, for longer as `attempts` grows. */
#define FIRST_SLEEP 4
void oct_os_yield(unsigned attempts);

#endif
