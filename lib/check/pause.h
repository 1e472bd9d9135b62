/* Holding the other threads still for the search for leaks, and learning their registers.
 *
 * A thread is paused in the handler of a signal. One that blocks the signal, or waits for signals,
 * is left alone; while it sleeps, /proc tells its stack pointer and its call's arguments. */
#ifndef OCT_CHECK_PAUSE_H
#define OCT_CHECK_PAUSE_H

#include "scratch.h"

struct thread_state {
    long id;
    uintptr_t descriptor; /* an address in libc's record of it, at the top of its stack; or 0 */
    uintptr_t live_from;  /* its stack is dead below this; 0 if unknown */
    bool takes_signal;
    atomic_uint is_paused;
    struct {
        long number; /* negative if it is in no system call */
        uintptr_t arguments[6], sp, pc;
    } call;
    uintptr_t registers[64];
};

/* The list lies in memory that the search takes for a root, and so the registers are roots. */
struct threads {
    struct scratch list; /* this thread too */
    bool is_complete;    /* every thread is listed, with its descriptor */
    bool spared_some, paused_some;
};

/* `live_from` is this thread's own. With `spare_sleepers`, no thread in a system call is paused. */
void oct_pause_threads(struct threads *threads, const void *live_from, bool spare_sleepers);

/* On x86-64 and arm64, a call that the signal cut short is made again. */
void oct_resume_threads(struct threads *threads);

#endif
