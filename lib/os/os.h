/* What Octavo asks of the system; octavo-system.h says which systems can do what. All these calls
 * leave errno alone, and the fail_system option can make any memory request among them fail.
 * Addresses and sizes are whole pages. */
#ifndef OCT_OS_H
#define OCT_OS_H

#include "base/base.h"

/* ---- Memory ---- */

size_t oct_os_page_size(void);

/* Mappings can adjoin only if their sizes are multiples of this, and of a page. */
#define MAPPING_GRAIN (OCT_OS_WINDOWS ? 64 * KIB : 1)

/* Zeroed memory at a multiple of `alignment`, or NULL. The system refuses an absurd size, unless
 * the mapping is `sparse`: not expected to be touched throughout, and not yet committed. */
void *oct_os_map(size_t size, size_t alignment, bool sparse);
/* The same, not sparse, and zeros only if OCT_PURGE_ZEROES. In WebAssembly, clearing would touch it
 * all. */
void *oct_os_map_as_purged(size_t size, size_t alignment);
/* Zeroed, sparse and below 2 GiB. */
void *oct_os_map_low(size_t size, size_t alignment);

/* Without OCT_UNMAPS_PARTS the first takes only whole mappings, and the second narrows a range to
 * those that lie in it. */
bool oct_os_unmap(void *start, size_t size);
void oct_os_narrow_to_mappings(char **start, char **end);

/* Gives the pages back. Each then keeps its contents or reads as zeros: always the latter with
 * OCT_PURGE_ZEROES. Before Linux 5.18 it fails on locked ones. */
bool oct_os_purge(void *start, size_t size);

/* The same, and all read as zeros, on every system. */
bool oct_os_zero(void *start, size_t size);

/* The first purges pages that are not to be used until the second has succeeded on them. That takes
 * any range, and keeps what is there. */
#if OCT_NEEDS_COMMIT
bool oct_os_decommit(void *start, size_t size);
bool oct_os_commit(const void *start, size_t size);
#else
#define oct_os_decommit oct_os_purge
static inline bool oct_os_commit(const void *start, size_t size)
{
    (void)start, (void)size;
    return true;
}
#endif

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

/* Undoes the one or the other, past the fail_system option. */
bool oct_os_open_pages(void *start, size_t size, bool marked);

/* Takes any address that is a multiple of 16. */
bool oct_os_is_readable(const void *address);

/* Whether the 32 bits at any aligned address can be read, and are not all zeros. */
bool oct_os_word_is_set(const void *address);

/* Whether all that the process maps is resident: under mlockall, or without OCT_HAS_PAGING. The
 * second call finds out from a mapping that is still untouched. */
bool oct_os_is_locked(void);
void oct_os_probe_locking(void *untouched);

/* The first of those cases alone. In the second, nothing could be given back to the system. */
static inline bool is_under_mlockall(void)
{
    return OCT_HAS_PAGING && oct_os_is_locked();
}

/* Purged pages are absent even under mlockall, which promises no faults without MCL_ONFAULT. */
void oct_os_populate_if_locked(const void *start, size_t size);

/* The child of a fork inherits no locks. */
void oct_os_forget_locking(void);

/* Linux's mlockall and munlockall for the program, with libc's results and errno. */
int oct_os_lock_all(int flags);
int oct_os_unlock_all(void);

/* The number of memory requests made so far. */
size_t oct_os_requests(void);

/* The most that the process may map, as by `ulimit -v` and `ulimit -d`, or SIZE_MAX. */
size_t oct_os_address_limit(void);

/* ---- Threads ---- */

/* Has `exits` called as each thread ends that has made the second call, and perhaps as others do.
 * The second may allocate. */
bool oct_os_watch_threads(void (*exits)(void));
bool oct_os_watch_this_thread(void);

/* Turns this thread's cancellation off, and returns the state for the second call. */
int oct_os_hold_cancellation(void);
void oct_os_restore_cancellation(int state);

/* How many processors this thread, the first one and those that asked before may use between them.
 * Calls must not overlap. */
unsigned oct_os_processors(void);

struct thread_id {
    long process, thread;
};

struct thread_id oct_os_thread_id(void);
/* False if in doubt. */
bool oct_os_thread_has_ended(struct thread_id id);

/* A coarse clock that wraps round, for Linux's tools. */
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

/* ---- The process ---- */

/* Has `function` called as the library is loaded, ahead of the program's constructors. On Linux
 * that is before glibc has set `environ`; in a static program, the section's name puts it first. */
#if OCT_OS_LINUX
#define AT_START(function)                                                                         \
    static void function##_first(int argc, char **argv, char **environment)                        \
    {                                                                                              \
        extern char **environ;                                                                     \
        (void)argc, (void)argv;                                                                    \
        if (!environ)                                                                              \
            environ = environment;                                                                 \
        function();                                                                                \
    }                                                                                              \
    __attribute__((section(".init_array.00000"),                                                   \
                   used)) static __typeof__(function##_first) *const function##_entry =            \
        function##_first;
#else
#define AT_START(function)                                                                         \
    __attribute__((constructor(101))) static void function##_first(void)                           \
    {                                                                                              \
        function();                                                                                \
    }
#endif

/* Call at start-up. */
void oct_os_start(void);

long oct_os_process_id(void);
const char *oct_os_program_name(void);

/* Finds a variable, or NULL, which is all that a set-id program gets. Returns false if it is too
 * early to tell. */
bool oct_os_environment(const char *name, const char **value);

/* The system's own malloc, if an address that is not ours may be one of its blocks; or NULL. */
const struct oct_foreign_heap *oct_os_malloc_of(const void *address);

/* Stops in the debugger. */
void oct_os_break(void);

/* Passes a file to `take` in pieces, while that returns true. Returns 0 or an errno value. */
typedef bool text_taker(const char *piece, size_t length);
int oct_os_read_file(const char *path, text_taker *take);

/* pthread_atfork, and libc's lock on its list of streams if that can be had. */
#if OCT_HAS_FORK
void oct_os_at_fork(void (*prepare)(void), void (*parent)(void), void (*child)(void));
void oct_os_lock_streams(void);
void oct_os_unlock_streams(bool in_child);
#else
#define oct_os_at_fork(prepare, parent, child) ((void)(prepare), (void)(parent), (void)(child))
#define oct_os_lock_streams()                  ((void)0)
#define oct_os_unlock_streams(in_child)        ((void)0)
#endif

#endif
