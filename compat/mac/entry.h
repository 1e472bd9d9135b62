/* What every call does on its way in and out: the lock, the blame and the result code.
 *
 * The layers, lowest first: entry, heap, stray, master, standard, owner, scramble, compact, purge,
 * room, and then the Mac's calls. Most calls have a short path, called "plain", for the application
 * heap when nothing is watching.
 */
#ifndef OCTM_ENTRY_H
#define OCTM_ENTRY_H

#include <octavo-system.h>

#pragma GCC visibility push(default)
#include <Gestalt.h>
#include <LowMem.h>
#include <OSUtils.h>
#pragma GCC visibility pop

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#define LIKELY(condition)   __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define NOINLINE            __attribute__((noinline))
#define HIDDEN              OCT_HIDDEN
#define CALLER              OCT_CALLER
#define ALIAS               OCT_ALIAS
#define ONE_THREAD          OCT_ONE_THREAD

/* Where <LowMem.h> cannot name the variable, it goes through a call. */
#ifdef MemErr
#undef MemErr
extern HIDDEN OCT_THREAD_LOCAL OSErr octm_errors;
#define MemErr         OCT_OWN(octm_errors)
#define DEFINE_MEM_ERR OCT_THREAD_LOCAL OSErr octm_errors
#else
#define DEFINE_MEM_ERR __thread OSErr MemErr
#endif

struct thread {
    THz zone;            /* the current zone; NULL stands for the application zone */
    unsigned lock_depth; /* nonzero while this thread holds the lock */
    bool is_favourite;   /* the lock is, or lately was, biased to this thread */
    const void *caller;  /* in the checking build, the code that made this call */
};

extern HIDDEN OCT_THREAD_LOCAL struct thread octm_threads;
#define octm_thread OCT_OWN(octm_threads)

extern HIDDEN bool octm_checking;

/* The options mac_scramble and mac_purge. */
extern HIDDEN const volatile size_t *octm_scrambling, *octm_purging_always;

/* Sets the variables above. A malloc built on NewPtr may run before any constructor. */
void octm_start_up(void);

void octm_acquire(void);
void octm_release(void);
void octm_blame(const void *caller);

/* Call the program's functions, which may be __stdcall: on 32-bit Windows `pascal` means that once
 * <windows.h> has been included. */
long octm_call_grow_zone(GrowZoneUPP function, Size needed);
void octm_call_purge(PurgeUPP procedure, Handle handle);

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
