/* The profiler's lock, and when the file is written. */
#ifndef OCT_PROFILE_PROFILER_H
#define OCT_PROFILE_PROFILER_H

#include "os/options.h"

/* The profile_rate option, within 32 bits. */
static inline size_t profile_rate(void)
{
    return min_size(load_relaxed(oct_options.profile_rate), 1024 * MIB);
}

/* Unlocking first writes the file, if the peak has
 * risen far enough or a signal has asked. */
void oct_profiler_lock(void);
void oct_profiler_unlock(void);

/* An allocation has failed, so the program may be about to die. */
void oct_profiler_out_of_memory(void);

#endif
