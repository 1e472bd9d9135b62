/* Sums and differences of sites. They are matched by their frames' names, so two profiles need not
 * come from one process. */
#include "profile.h"

#include <stdlib.h>
#include <string.h>

void add_amounts(struct amount sums[MOMENT_COUNT], const struct amount amounts[MOMENT_COUNT])
{
    for (size_t i = 0; i < MOMENT_COUNT; i++) {
        sums[i].bytes += amounts[i].bytes;
        sums[i].blocks += amounts[i].blocks;
    }
}

void subtract_base(struct profile *profile, const struct profile *base)
{
    profile->base = base;
    for (size_t i = 0; i < base->sites.count; i++) {
        struct site site = base->sites.items[i];

        for (size_t j = 0; j < MOMENT_COUNT; j++)
            site.amounts[j] = (struct amount){-site.amounts[j].bytes, -site.amounts[j].blocks};
        *APPEND(profile->sites) = site;
    }
}

/* By functions first, so that stacks which differ only in their lines are neighbours. */
static int by_stack_and_zone(const void *a, const void *b)
{
    const struct site *one = a, *other = b;
    int by_lines = 0;

    for (size_t i = 0; i < min_size(one->depth, other->depth); i++) {
        if (one->frames[i]->function != other->frames[i]->function)
            return strcmp(one->frames[i]->function, other->frames[i]->function);
        if (by_lines == 0 && one->frames[i] != other->frames[i])
            by_lines = strcmp(one->frames[i]->label, other->frames[i]->label);
    }
    if (one->depth != other->depth)
        return ORDER(one->depth, other->depth);
    return by_lines ? by_lines : strcmp(one->zone, other->zone);
}

void merge_sites(struct profile *profile)
{
    struct site *sites = profile->sites.items;
    size_t kept = 0;

    if (!sites)
        return;
    qsort(sites, profile->sites.count, sizeof *sites, by_stack_and_zone);
    for (size_t i = 1; i < profile->sites.count; i++) {
        if (by_stack_and_zone(&sites[kept], &sites[i]) == 0)
            add_amounts(sites[kept].amounts, sites[i].amounts);
        else
            sites[++kept] = sites[i];
    }
    profile->sites.count = kept + 1;
}
