/* How much of a pool is known to be touched. A page that holds more than zeros has been, so new
 * spans are watched through a sample of their pages. huge.h makes use of it. The caller holds the
 * pool's lock. */
#ifndef OCT_DENSITY_H
#define OCT_DENSITY_H

#include "base/base.h"

#define MOST_SAMPLES 64

/* A page that stands for `bytes` of a span, until it is seen to hold data. */
struct page_sample {
    const char *page;
    uint32_t bytes;
    bool is_guess; /* they lie in huge pages */
};

struct density {
    size_t dense;       /* made resident and known to be touched, less what has been purged since */
    size_t guessed;     /* the bytes of the samples that are guesses */
    size_t written_off; /* guessed, and no longer sampled */
    size_t unsampled;   /* watched since the last sample */
    size_t asked;       /* for guesses, since the samples were last looked at */
    uint8_t back_off;   /* how many looks running have found nothing */
    unsigned rank;      /* from 1, among the pools that have asked for huge pages; or 0 */
    unsigned count;
    struct page_sample samples[MOST_SAMPLES]; /* oldest first */
};

/* Has untouched memory sampled. The second call says how much of `size` bytes can be. */
void oct_density_watch(struct density *density, const char *start, size_t size, bool is_guess);
size_t oct_density_can_watch(const struct density *density, size_t size);

/* Counts a request to guess `size` bytes. After a refusal it may look at the samples, and returns
 * whether it did. */
bool oct_density_review(struct density *density, size_t size, bool was_refused);

/* For a range that is about to be purged, in a pool of `resident` bytes; and one that has moved. */
void oct_density_forget(struct density *density, const char *start, size_t size, size_t resident);
void oct_density_move(struct density *density, const char *from, size_t size, const char *to);

#endif
