/* What every call does on its way in and out: the lock, the blame and the result code.
 *
 * The layers, lowest first: entry, heap, stray, master, standard, owner, scramble, compact,
 * purge, room, and then the Mac's calls. Most calls have a short path, called "plain", for the
 * application heap when nothing is watching.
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

/* Most programs make all their calls on one thread, whatever others they have. So the lock is
 * biased to the first thread that takes it, which enters with plain stores. The first other thread
 * to want it ends that for good, and pays for both sides with a barrier. */
enum bias {
    UNCLAIMED,
    BIASED,
    SHARED
};

extern HIDDEN _Atomic(enum bias) octm_bias;
extern HIDDEN atomic_bool octm_favourite_is_inside;

static inline void set_inside(bool inside)
{
    atomic_store_explicit(&octm_favourite_is_inside, inside, memory_order_release);
    atomic_signal_fence(memory_order_seq_cst);
}

/* After a failure the favourite must still say that it is not inside. */
static inline bool enter_by_bias(void)
{
    if (UNLIKELY(!octm_thread.is_favourite))
        return false;
    set_inside(true);
    return LIKELY(atomic_load_explicit(&octm_bias, memory_order_relaxed) == BIASED);
}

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
    if (OCT_HAS_THREADS && UNLIKELY(octm_thread.lock_depth))
        octm_release();
}

/* These go round a short path on handles, which gives up rather than wait. Where libc tells of
 * threads, that is only for a process with one. */
static inline void leave_plainly(void)
{
    if (!OCT_KNOWS_OF_THREADS) {
        octm_thread.lock_depth = 0;
        set_inside(false);
    }
}

static inline bool enter_plainly(void)
{
    if (OCT_KNOWS_OF_THREADS)
        return ONE_THREAD;
    if (UNLIKELY(octm_thread.lock_depth > 0 || !octm_thread.is_favourite))
        return false;
    octm_thread.lock_depth = 1;
    if (enter_by_bias())
        return true;
    leave_plainly();
    return false;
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
