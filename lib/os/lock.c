/* Waiting for a lock, and revoking its bias. */
#include "lock.h"

#include "os.h"

#define LONGEST_PAUSE 4096 /* turns of an empty loop: a microsecond or two */
#define MOST_BACK_OFF 65536

#define LONG_WAIT 24 /* attempts: a few milliseconds */

atomic_bool oct_lock_may_bias;

/* The pauses double. A waiter that kept reading the lock would slow its holder, and a contended
 * lock gets more done if each thread has it for a burst. */
static void pause_after(unsigned attempts)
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
    for (unsigned attempts = 0;; pause_after(attempts++)) {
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

void oct_lock_allow_bias(void)
{
    store_relaxed(oct_lock_may_bias, oct_os_prepare_barrier());
}

/* A sandbox set up since start-up may refuse the barrier. Then all biases end, and one slow barrier
 * serves for them all. */
static void barrier(void)
{
    static atomic_bool all_have_ended;

    if (atomic_load(&all_have_ended) || oct_os_barrier())
        return;
    atomic_store(&oct_lock_may_bias, false);
    oct_os_wait_for_ticks();
    atomic_store(&all_have_ended, true);
}

/* After the barrier, the other thread has either shown that it is inside, or will see that the bias
 * is gone. */
void oct_lock_revoke_bias(struct lock *lock)
{
    struct bias *bias = load_relaxed(lock->bias);

    if (bias == oct_thread.bias && load_relaxed(oct_lock_may_bias))
        return;
    store_relaxed(lock->bias, NULL);
    lock->streak = 0;
    lock->back_off = (uint32_t)min_size(2 * lock->back_off + FIRST_STREAK, MOST_BACK_OFF);
    barrier();
    for (unsigned attempts = 0; atomic_load_explicit(&bias->inside, memory_order_acquire) == lock;
         attempts++)
        pause_after(attempts);
}

void oct_lock_renounce(struct lock *lock, void *bias)
{
    oct_lock_wait(lock);
    if (load_relaxed(lock->bias) == bias)
        store_relaxed(lock->bias, NULL);
    lock_open(lock);
}
