/* What this library needs of the system, beyond <octavo-system.h>. Each file of system/ is compiled
 * on every host, and is empty on those that it is not for. */
#ifndef OCT_HOST_H
#define OCT_HOST_H

#include <octavo-system.h>

#ifdef _WIN32
typedef void *host_once;
#define HOST_ONCE NULL
#else
typedef pthread_once_t host_once;
#define HOST_ONCE PTHREAD_ONCE_INIT
#endif

#pragma GCC visibility push(hidden)

void oct_host_once(host_once *once, void (*function)(void));

/* The registry's lock. A thread that has it for reading may take it so again. */
void oct_host_lock_for_reading(void);
void oct_host_unlock_for_reading(void);
void oct_host_lock(void);
void oct_host_unlock(void);
void oct_host_renew_lock(void); /* in the child of a fork */

/* Keeps one block for the calling thread, and frees it when the thread ends or brings another.
 * Returns false, having done nothing, if the system has no room for that. */
bool oct_host_keep_for_thread(void *block);

/* These may change errno. An evicted page is not resident, and has lost its contents. */
void oct_host_unprotect_page(void *page);
void oct_host_evict_page(void *page);

uint64_t oct_host_physical_bytes(void);

#pragma GCC visibility pop

#endif
