/* Real threads that take turns, so that a script's calls happen in its order. Thread 0 is the main
 * one; any other starts when it is first given a turn. */
#ifndef THREADS_H
#define THREADS_H

enum {
    MOST_THREADS = 4096,
    NO_THREAD = -1
};

/* Runs `turn` on thread 0, then on the thread that it returns, and so on until NO_THREAD. The last
 * turn is thread 0's, which must return NO_THREAD again. */
void threads_run(int (*turn)(int thread));

/* Ends a thread, if it is running. */
void threads_join(int thread);

/* The most that have run at once. */
int threads_peak(void);

#endif
