/* The live samples, by address. The caller holds the profiler's lock. */
#ifndef OCT_PROFILE_SAMPLES_H
#define OCT_PROFILE_SAMPLES_H

#include "base/list.h"
#include "ledger.h"

struct sample {
    const void *block;
    struct sample *next; /* in its bucket, or among the unused */
    struct site *site;
    struct weight weight;
    struct link in_zone; /* unless it is of the default zone */
};

/* Makes the first filter, which turns profiling on. Returns false if there is no memory. */
bool oct_samples_open(void);

/* A zeroed sample that is in no bucket yet, or NULL. */
struct sample *oct_sample_new(void);
void oct_sample_discard(struct sample *sample);

void oct_samples_insert(struct sample *sample);
/* Both return the block's sample, or NULL. The second takes it out of its bucket. */
struct sample *oct_samples_find(const void *block);
struct sample *oct_samples_take(const void *block);

#endif
