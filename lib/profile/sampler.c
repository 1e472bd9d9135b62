/* Choosing samples, and following them until they are freed.
 *
 * A thread's allocations are laid end to end and cut into windows of `rate` bytes. One byte of each
 * window is drawn at random, and the block that holds it stands for the whole window. Every byte
 * has the same chance, whatever the program's rhythm, and a run of like blocks is counted almost
 * exactly. A block of two windows or more is always taken, and stands for itself. */
#include "base/profile_hooks.h"
#include "core/cache.h"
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
        sampler->random =
            atomic_fetch_add(&threads, 0x632be5ab) ^ (uint32_t)((uintptr_t)&threads >> 12);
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

static void take_sample(oct_zone *zone, const void *block, struct weight weight,
                        struct stack_trace *stack)
{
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

/* A thread with no cache starts a window for each block, which is as fair. */
NO_INLINE static void consider(oct_zone *zone, const void *block, size_t size)
{
    struct sampler passing = {.bounds = {1, 1, true}};
    struct sampler *sampler =
        oct_thread.cache == &oct_no_cache ? &passing : &oct_thread.cache->sampler;
    struct weight weight = weigh(sampler, size);

    zone = public_zone(zone);
    if (weight.blocks > 0 && is_followed(zone))
        take_sample(zone, block, weight, oct_stack_sample(&sampler->bounds, NULL, DEPTH));
}

void oct_profile_allocated(oct_zone *zone, const void *block, size_t size)
{
    struct sampler *sampler = &oct_thread.cache->sampler;

    if (!block)
        oct_profiler_out_of_memory();
    else if (sampler_skips(sampler, size))
        sampler->countdown -= size;
    else
        consider(zone, block, size);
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

void oct_profile_resized(oct_zone *zone, const void *block, size_t size)
{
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
