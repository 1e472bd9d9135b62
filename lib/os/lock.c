/* Waiting for a lock, and for its favourite. */
#include "lock.h"

#include "os.h"

#define LONGEST_PAUSE 4096 /* turns of an empty loop: a microsecond or two */
#define MOST_PATIENCE 65536

#define LONG_WAIT 24 /* attempts: a few milliseconds */

/* The pauses double. A waiter that kept reading the lock would slow its holder, and a contended
 * lock gets more done if each thread has it for a burst. */
static void back_off(unsigned attempts)
{
    unsigned turns = 64U << min_size(attempts, 8);

    if (turns > LONGEST_PAUSE)
        oct_os_yield(attempts - 7);
    else
        while (turns-- > 0)
            atomic_signal_fence(memory_order_seq_cst);
}

static bool try_to_take(struct lock *lock)
{
    return !lock_is_taken(lock) && lock_take_if_open(lock);
}

/* A thread that makes system calls under a lock, in a loop, hardly ever leaves it open. So one
 * waiter at a time may reserve the next turn. */
void oct_lock_wait(struct lock *lock)
{
    if (oct_thread.holds_all_locks) {
        store_relaxed(lock->depth, load_relaxed(lock->depth) + 1);
        return;
    }
    for (unsigned attempts = 0;; back_off(attempts++)) {
        if (load_relaxed(lock->reserved))
            continue;
        if (try_to_take(lock))
            return;
        if (attempts >= LONG_WAIT && !atomic_exchange(&lock->reserved, true))
            break;
    }
    while (!try_to_take(lock))
        oct_os_yield(FIRST_SLEEP);
    store_relaxed(lock->reserved, false);
}

void oct_lock_forget_waiters(struct lock *lock, void *context)
{
    (void)context;
    store_relaxed(lock->reserved, false);
}

/* After the barrier, the favourite has either shown that it is inside, or will see that it is the
 * favourite no more. */
void oct_lock_end_favour(struct lock *lock)
{
    struct thread *favourite = load_relaxed(lock->favourite);

    if (favourite == &oct_thread)
        return;
    store_relaxed(lock->favourite, NULL);
    lock->streak = 0;
    lock->patience = (uint32_t)min_size(2 * lock->patience + FIRST_PATIENCE, MOST_PATIENCE);
    oct_os_barrier();
    for (unsigned attempts = 0;
         atomic_load_explicit(&favourite->inside, memory_order_acquire) == lock; attempts++)
        back_off(attempts);
}

void oct_lock_renounce(struct lock *lock, void *context)
{
    (void)context;
    oct_lock_wait(lock);
    if (load_relaxed(lock->favourite) == &oct_thread)
        store_relaxed(lock->favourite, NULL);
    lock_open(lock);
}
