/* A lock that one thread has taken many times running is biased to it: its fast paths then enter
 * with plain stores in place of an atomic instruction. Any other thread that takes the lock revokes
 * the bias first, and pays for both sides with a barrier on all processors. */
#ifndef OCT_BIAS_H
#define OCT_BIAS_H

#include "lock.h"

/* Enters what `lock` covers, or returns false rather than wait. Leave with bias_leave. */
ALWAYS_INLINE bool bias_enter(struct lock *lock)
{
    struct bias *bias = oct_thread.bias;

    if (UNLIKELY(!bias))
        return false;
    store_relaxed(bias->inside, lock);
    atomic_signal_fence(memory_order_seq_cst);
    if (LIKELY(load_relaxed(lock->bias) == bias) && LIKELY(load_relaxed(oct_lock_may_bias)))
        return true;
    store_relaxed(bias->inside, NULL);

    if (UNLIKELY(!lock_take_if_open(lock)))
        return false;
    if (UNLIKELY(load_relaxed(lock->bias))) {
        lock_open(lock);
        return false;
    }
    lock->streak = lock->last == bias ? lock->streak + 1 : 0;
    lock->last = bias;
    if (UNLIKELY(lock->streak > lock->back_off + FIRST_STREAK) && load_relaxed(oct_lock_may_bias)) {
        store_relaxed(lock->bias, bias);
        bias->was_used = true;
    }
    return true;
}

ALWAYS_INLINE void bias_leave(struct lock *lock)
{
    struct bias *bias = oct_thread.bias;

    if (LIKELY(load_relaxed(bias->inside)))
        atomic_store_explicit(&bias->inside, NULL, memory_order_release);
    else
        lock_open(lock);
}

#endif
