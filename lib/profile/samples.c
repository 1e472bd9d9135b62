/* A hash table of samples, and the filter that spares most frees a look at it. Blocks that share a
 * bit of the filter share a bucket too, so a search of the bucket tells when to clear the bit. */
#include "samples.h"

#include "base/profile_hooks.h"
#include "stack/store.h"

#define FIRST_BUCKET_BITS 7
#define BITS_PER_BUCKET   256 /* with up to two samples to a bucket, under 1% of the bits are set */

_Atomic(struct sample_filter *) oct_sample_filter;

static struct sample **buckets, *unused;
static struct sample_filter *filter;
static unsigned bucket_bits;
static size_t count;

static size_t bit_of(const void *block)
{
    return filter_index(block) & filter->mask;
}

static struct sample **bucket_of(const void *block)
{
    return &buckets[(uint32_t)bit_of(block) * 0x9e3779b1U >> (32 - bucket_bits)];
}

static void set_bit(size_t bit, bool value)
{
    atomic_uint *word = &filter->words[bit / 32];

    store_relaxed(*word, (load_relaxed(*word) & ~(1U << bit % 32)) | (unsigned)value << bit % 32);
}

static void link_sample(struct sample *sample)
{
    sample->next = *bucket_of(sample->block);
    *bucket_of(sample->block) = sample;
    set_bit(bit_of(sample->block), true);
}

/* A thread may still read the old filter, which keeps the bit of any block that it may free. */
static bool resize(unsigned bits)
{
    size_t size = (size_t)1 << bits, old_size = buckets ? (size_t)1 << bucket_bits : 0;
    struct sample **old = buckets;
    struct sample **fresh =
        oct_store_alloc(size * (sizeof(struct sample *) + BITS_PER_BUCKET / 8) + sizeof *filter);

    if (!fresh)
        return false;
    buckets = fresh;
    bucket_bits = bits;
    filter = (struct sample_filter *)(fresh + size);
    filter->mask = size * BITS_PER_BUCKET - 1;
    for (size_t i = 0; i < old_size; i++) {
        for (struct sample *sample = old[i], *next; sample; sample = next) {
            next = sample->next;
            link_sample(sample);
        }
    }
    atomic_store(&oct_sample_filter, filter);
    return true;
}

bool oct_samples_open(void)
{
    return resize(FIRST_BUCKET_BITS);
}

struct sample *oct_sample_new(void)
{
    struct sample *sample = unused;

    if (!sample)
        return oct_store_alloc(sizeof *sample);
    unused = sample->next;
    *sample = (struct sample){0};
    return sample;
}

void oct_sample_discard(struct sample *sample)
{
    sample->next = unused;
    unused = sample;
}

void oct_samples_insert(struct sample *sample)
{
    if (++count > (size_t)2 << bucket_bits && bucket_bits < 24)
        resize(bucket_bits + 1);
    link_sample(sample);
}

struct sample *oct_samples_find(const void *block)
{
    struct sample *sample = *bucket_of(block);

    while (sample && sample->block != block)
        sample = sample->next;
    return sample;
}

struct sample *oct_samples_take(const void *block)
{
    struct sample *found = NULL;
    bool bit_is_shared = false;

    for (struct sample **link = bucket_of(block); *link;) {
        if (!found && (*link)->block == block) {
            found = *link;
            *link = found->next;
            count--;
        } else {
            bit_is_shared |= bit_of((*link)->block) == bit_of(block);
            link = &(*link)->next;
        }
    }
    set_bit(bit_of(block), bit_is_shared);
    return found;
}
