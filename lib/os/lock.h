/* Locks for short critical sections: one atomic instruction to take, a plain store to release, and
 * nothing at all while the process has one thread.
 *
 * They are taken in this order: the list of caches, a zone, home zones from the first up, an arena,
 * a heap of metadata, a pool of ranges, the map. */
#ifndef OCT_LOCK_H
#define OCT_LOCK_H

#include "base/hooks.h"
#include "base/thread.h"

#define SINGLE_THREADED OCT_ONE_THREAD

struct lock {
    _Alignas(4) atomic_uint depth; /* above 1 only for a thread that holds all locks */
    atomic_uint reserved;          /* by a thread that has waited long, whose turn is next */
    size_t taken;

    /* See bias.h. */
    _Atomic(struct bias *) bias; /* or NULL */
    const struct bias *last;
    uint32_t streak;   /* how many times running `last` has taken it */
    uint32_t back_off; /* lengthens the streak that earns a bias, each time that one is revoked */
};

#define FIRST_STREAK 256

/* A thread's side of its biased locks. It lies in the thread's cache, which outlasts its storage.
 */
struct bias {
    _Atomic(struct lock *) inside; /* the lock that it has entered by bias, or NULL */
    bool was_used;
};

/* Set while the system has a barrier to revoke a bias with. */
extern INTERNAL atomic_bool oct_lock_may_bias;
void oct_lock_allow_bias(void);

/* The slow parts of lock_acquire. */
void oct_lock_wait(struct lock *lock);
void oct_lock_revoke_bias(struct lock *lock);

/* A lock_action: afterwards the lock is not biased to `bias`, whose thread is ending. */
void oct_lock_renounce(struct lock *lock, void *bias);

/* A lock_action for the child of a fork. */
void oct_lock_forget_waiters(struct lock *lock, void *context);

/* A hint: it may have changed by now. */
ALWAYS_INLINE bool lock_is_taken(const struct lock *lock)
{
    return load_relaxed(lock->depth) != 0;
}

/* These two lock however many threads there are. */
ALWAYS_INLINE bool lock_take_if_open(struct lock *lock)
{
    unsigned open = 0;

    if (UNLIKELY(!atomic_compare_exchange_strong_explicit(
            &lock->depth, &open, 1, memory_order_acquire, memory_order_relaxed)))
        return false;
    lock->taken++;
    return true;
}

ALWAYS_INLINE void lock_open(struct lock *lock)
{
    atomic_store_explicit(&lock->depth, 0, memory_order_release);
}

ALWAYS_INLINE void lock_acquire(struct lock *lock)
{
    if (SINGLE_THREADED)
        return;
    if (UNLIKELY(load_relaxed(lock->reserved) || !lock_take_if_open(lock)))
        oct_lock_wait(lock);
    if (UNLIKELY(load_relaxed(lock->bias)))
        oct_lock_revoke_bias(lock);
}

ALWAYS_INLINE void lock_release(struct lock *lock)
{
    if (!SINGLE_THREADED)
        atomic_store_explicit(&lock->depth, load_relaxed(lock->depth) - 1, memory_order_release);
}

/* Trades `held`, which may be NULL, for `wanted`; a batch then locks once for each owner. */
static inline struct lock *lock_switch(struct lock *held, struct lock *wanted)
{
    if (held != wanted && held)
        lock_release(held);
    if (held != wanted && wanted)
        lock_acquire(wanted);
    return wanted;
}

#endif
