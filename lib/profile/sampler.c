/* Choosing samples, and following them until they are freed.
 *
 * A thread's allocations are laid end to end and cut into windows of `rate` bytes. One byte of each
 * window is drawn at random, and the block that holds it stands for the whole window. Every byte
 * has the same chance, whatever the program's rhythm, and a run of like blocks is counted almost
 * exactly. A block of two windows or more is always taken, and stands for itself. */
#include "base/profile_hooks.h"
#include "core/cache.h"
#include "core/sample_slab.h"
#include "profiler.h"
#include "samples.h"
#include "zone/tree.h"

#define DEPTH 64

/* A counter, scrambled by MurmurHash3's finaliser. */
static uint32_t next_random(struct sampler *sampler)
{
    uint32_t bits = sampler->random += 0x9e3779b9;

    bits = (bits ^ bits >> 16) * 0x85ebca6b;
    bits = (bits ^ bits >> 13) * 0xc2b2ae35;
    return bits ^ bits >> 16;
}

static void draw_in_next_window(struct sampler *sampler, size_t rate)
{
    size_t place = (size_t)((uint64_t)next_random(sampler) * rate >> 32);

    sampler->countdown += sampler->rest + place;
    sampler->rest = rate - place;
}

/* What a new block stands for; no blocks if it is not a sample. */
static struct weight weigh(struct sampler *sampler, size_t size)
{
    static atomic_uint threads;
    size_t rate = profile_rate(), hits = 0;

    if (rate == 1 || size / 2 >= rate)
        return (struct weight){size, WHOLE_BLOCK};
    if (sampler->rest == 0) {
        sampler->random = atomic_fetch_add(&threads, 0x632be5ab);
        draw_in_next_window(sampler, rate);
    }
    for (; sampler->countdown < size; hits++)
        draw_in_next_window(sampler, rate);
    sampler->countdown -= size;

    uint64_t bytes = (uint64_t)hits * rate;
    return (struct weight){bytes, hits ? bytes * WHOLE_BLOCK / size : 0};
}

static const char *name_of(const oct_zone *zone)
{
    if (is_default_zone(zone))
        return "(default)";
    return zone->name ? zone->name : "(unnamed)";
}

static void list_in_zone(struct sample *sample, oct_zone *zone)
{
    sample->in_zone.back = NULL;
    if (!is_default_zone(zone))
        list_push(&zone->samples, &sample->in_zone);
}

static struct sample *first_in(struct link *list)
{
    return CONTAINER_OF(list, struct sample, in_zone);
}

/* The sample is in no bucket. */
static void end_sample(struct sample *sample)
{
    oct_ledger_remove(sample->site, sample->weight);
    if (sample->in_zone.back)
        list_remove(&sample->in_zone);
    oct_sample_discard(sample);
}

NO_INLINE static void take_sample(oct_zone *zone, const void *block, struct weight weight)
{
    struct stack_bounds none = {1, 1, true};
    struct cache *cache = oct_thread.cache;
    struct stack_trace *stack =
        oct_stack_sample(cache == &oct_no_cache ? &none : &cache->sampler.bounds, NULL, DEPTH);

    oct_profiler_lock();

    struct site *site = oct_ledger_site(stack, name_of(zone));
    struct sample *sample = site ? oct_sample_new() : NULL;
    if (sample) {
        *sample = (struct sample){.block = block, .site = site, .weight = weight};
        list_in_zone(sample, zone);
        oct_samples_insert(sample);
        oct_ledger_add(site, weight);
    }
    oct_profiler_unlock();
}

/* A zone in a buffer, or one that is older than the profile, does not tell of every free. */
static bool is_followed(const oct_zone *zone)
{
    return is_default_zone(zone) || (zone->policy.watched && !(zone->flags & ZONE_BUFFER));
}

/* Counts a new block. A thread with no cache starts a window for each, which is as fair. */
static struct weight count(size_t size)
{
    struct sampler *sampler = &oct_thread.cache->sampler;

    if (!sampler_skips(sampler, size))
        return weigh(oct_thread.cache == &oct_no_cache ? &(struct sampler){0} : sampler, size);
    sampler->countdown -= size;
    return (struct weight){0};
}

char *oct_profile_alloc_small(size_t size, unsigned size_class)
{
    struct weight weight = count(size);

    if (weight.blocks == 0)
        return NULL;
    oct_cache_warm_up();

    char *block = oct_sample_slab_take(size_class);
    if (block)
        take_sample(NULL, block, weight);
    return block;
}

void oct_profile_allocated(oct_zone *zone, const void *block, size_t size)
{
    struct weight weight = block ? count(size) : (struct weight){0};

    if (!block)
        oct_profiler_out_of_memory();
    else if (weight.blocks > 0 && is_followed(public_zone(zone)))
        take_sample(public_zone(zone), block, weight);
}

bool oct_profile_stays_put(const void *block, size_t size)
{
    if (profile_rate() == 1 || !may_be_sample(block))
        return profile_rate() > 1;
    oct_profiler_lock();

    struct sample *sample = oct_samples_find(block);
    if (sample) {
        uint64_t bytes = sample->weight.blocks * size / WHOLE_BLOCK;

        if (bytes > sample->weight.bytes)
            oct_ledger_add(sample->site, (struct weight){bytes - sample->weight.bytes, 0});
        else
            oct_ledger_remove(sample->site, (struct weight){sample->weight.bytes - bytes, 0});
        sample->weight.bytes = bytes;
    }
    oct_profiler_unlock();
    return true;
}

void oct_profile_freed(const void *block)
{
    if (!may_be_sample(block))
        return;
    oct_profiler_lock();

    struct sample *sample = oct_samples_take(block);
    if (sample)
        end_sample(sample);
    oct_profiler_unlock();
}

void oct_profile_resized(oct_zone *zone, const void *block, size_t size, bool had_room)
{
    if (had_room && oct_profile_stays_put(block, size))
        return;
    oct_profile_freed(block);
    oct_profile_allocated(zone, block, size);
}

void oct_profile_moved(const void *from, const void *to)
{
    if (!may_be_sample(from))
        return;
    oct_profiler_lock();

    struct sample *sample = oct_samples_take(from);
    if (sample) {
        sample->block = to;
        oct_samples_insert(sample);
    }
    oct_profiler_unlock();
}

void oct_profile_zone_cleared(oct_zone *zone)
{
    for (struct link *link = zone->children; link; link = link->next)
        oct_profile_zone_cleared(zone_of_link(link));
    if (!zone->samples)
        return;
    oct_profiler_lock();
    while (zone->samples)
        end_sample(oct_samples_take(first_in(zone->samples)->block));
    oct_profiler_unlock();
}

void oct_profile_zone_passed(oct_zone *zone, oct_zone *heir)
{
    struct link *passing = NULL;

    heir = public_zone(heir);
    if (!zone->samples)
        return;
    oct_profiler_lock();
    list_move_all(&passing, &zone->samples);
    while (passing) {
        struct sample *sample = first_in(passing);
        struct site *site = oct_ledger_site(sample->site->stack, name_of(heir));

        list_remove(&sample->in_zone);
        list_in_zone(sample, heir);
        if (!is_followed(heir)) {
            end_sample(oct_samples_take(sample->block));
        } else if (site) {
            oct_ledger_transfer(sample->site, site, sample->weight);
            sample->site = site;
        }
    }
    oct_profiler_unlock();
}
