/* What every call does on its way in and out: the lock, the blame and the result code.
 *
 * The layers, lowest first: entry, heap, stray, master, standard, owner, scramble, compact, purge,
 * room, and then the Mac's calls. Most calls have a short path, called "plain", for the application
 * heap when nothing is watching.
 */
#ifndef OCTM_ENTRY_H
#define OCTM_ENTRY_H

#pragma GCC visibility push(default)
#include <Gestalt.h>
#include <LowMem.h>
#include <OSUtils.h>
#pragma GCC visibility pop

#include <octavo.h>

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#if __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>
#define ONE_THREAD __libc_single_threaded
#else
#define ONE_THREAD false
#endif

#define LIKELY(condition)   __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define NOINLINE            __attribute__((noinline))
#define HIDDEN              __attribute__((visibility("hidden")))
#define CALLER              __builtin_return_address(0)

/* Gives a call a second name. */
#define ALIAS(name, call) __typeof__(call)(name) __attribute__((alias(#call)))

struct thread {
    THz zone;            /* the current zone; NULL stands for the application zone */
    unsigned lock_depth; /* nonzero while this thread holds the lock */
    const void *caller;  /* in the checking build, the code that made this call */
};

extern HIDDEN __thread struct thread octm_thread;
extern HIDDEN bool octm_checking;

/* The options mac_scramble and mac_purge. */
extern HIDDEN const volatile size_t *octm_scrambling, *octm_purging_always;

/* Sets the variables above. A malloc built on NewPtr may run before any constructor. */
void octm_start_up(void);

void octm_acquire(void);
void octm_release(void);
void octm_blame(const void *caller);

/* One lock guards all of this layer's state. The engine locks its zones itself. */
static inline void lock(void)
{
    if (UNLIKELY(!ONE_THREAD))
        octm_acquire();
}

static inline void unlock(void)
{
    if (UNLIKELY(octm_thread.lock_depth))
        octm_release();
}

static inline void enter(const void *caller)
{
    lock();
    if (UNLIKELY(octm_checking))
        octm_blame(caller);
}

static inline OSErr leave(OSErr result)
{
    unlock();
    return MemErr = result;
}

/* The temporary-memory calls also store their result through a pointer. */
static inline void pass_result(OSErr *result)
{
    if (result)
        *result = MemErr;
}

static inline bool is_stirring(void)
{
    return *octm_scrambling | *octm_purging_always;
}

/* The fast build leaves misuse to the result code, as the Mac did. */
static inline void report(enum oct_error error, const void *address, const char *message)
{
    if (UNLIKELY(octm_checking))
        oct_report_error(error, address, message);
}

#endif
