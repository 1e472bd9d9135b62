/* Waiting for a lock. */
#include "lock.h"

#include "os.h"
#include "thread.h"

#define SPINS 2000 /* about a microsecond: longer than a running thread holds most locks */

void oct_lock_wait(struct lock *lock)
{
    if (oct_thread.holds_all_locks) {
        POKE(lock->depth, PEEK(lock->depth) + 1);
        return;
    }
    for (unsigned attempts = 0;; attempts++) {
        for (unsigned spin = 0; spin < SPINS; spin++)
            if (PEEK(lock->depth) == 0 && lock_take_if_open(lock))
                return;
        oct_os_yield(attempts);
    }
}
