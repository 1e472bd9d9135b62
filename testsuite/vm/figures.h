/* What the three forms of the report share: sums, wording and caveats. */
#ifndef FIGURES_H
#define FIGURES_H

#include "meter.h"

#include <stdio.h>

enum {
    QUARTERS = 4
};

struct figure {
    char text[32];
};

/* Such as "1.5 MiB" and "12,345". */
struct figure bytes_figure(double bytes);
struct figure count_figure(uint64_t count);

#define BYTES(bytes) bytes_figure((double)(bytes)).text
#define COUNT(count) count_figure(count).text

static inline double ratio(uint64_t part, uint64_t whole)
{
    return whole ? (double)part / (double)whole : 0;
}

static inline double seconds(uint64_t nanoseconds)
{
    return (double)nanoseconds / 1e9;
}

static inline uint64_t waste_of(const struct size_class *class)
{
    return class->given > class->requested ? class->given - class->requested : 0;
}

static inline double bound_of_class(unsigned index)
{
    return index ? 2 * (double)((uint64_t)1 << (index - 1)) : 1;
}

struct size_class all_classes(void);

/* Here the counts are those within the quarter. */
struct sample quarter_of_run(size_t quarter);

/* Calls `note` with each thing that a reader of these figures should know. */
void each_caveat(FILE *out, void (*note)(FILE *out, const char *text));

#endif
