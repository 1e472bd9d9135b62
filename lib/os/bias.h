/* A thread that has taken a zone's lock many times running becomes its favourite, and its quick
 * paths then enter with plain stores in place of an atomic instruction. Any other thread that takes
 * the lock ends the favour first, and pays for both sides with a barrier on all processors. */
#ifndef OCT_BIAS_H
#define OCT_BIAS_H

#include "lock.h"

/* Enters what `lock` covers, or returns false rather than wait. Leave with bias_leave. */
ALWAYS_INLINE bool bias_enter(struct lock *lock)
{
    store_relaxed(oct_thread.inside, lock);
    atomic_signal_fence(memory_order_seq_cst);
    if (LIKELY(load_relaxed(lock->favourite) == &oct_thread))
        return true;
    store_relaxed(oct_thread.inside, NULL);

    if (UNLIKELY(!lock_take_if_open(lock)))
        return false;
    if (UNLIKELY(load_relaxed(lock->favourite))) {
        lock_open(lock);
        return false;
    }
    lock->streak = lock->last == &oct_thread ? lock->streak + 1 : 0;
    lock->last = &oct_thread;
    if (UNLIKELY(lock->streak > lock->patience + FIRST_PATIENCE) && oct_thread.may_be_favoured) {
        store_relaxed(lock->favourite, &oct_thread);
        oct_thread.was_favoured = true;
    }
    return true;
}

ALWAYS_INLINE void bias_leave(struct lock *lock)
{
    if (LIKELY(load_relaxed(oct_thread.inside)))
        atomic_store_explicit(&oct_thread.inside, NULL, memory_order_release);
    else
        lock_open(lock);
}

#endif
