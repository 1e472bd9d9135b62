/* The benchmark driver: what it runs, on whom, and what it finds. */
#ifndef BENCH_BENCH_H
#define BENCH_BENCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#define BENCH_DIRECTORY BUILD_DIRECTORY "/testsuite/bench"

enum {
    MAX_CONTENDERS = 16,
    MAX_GROUPS = 32,
    MAX_WORKLOADS = 64,
    MAX_REPEATS = 99
};

/* The calls that a workload makes. Each contender has its own program for each, or none. */
enum interface {
    MALLOC,
    CONTAINERS,
    ZONE,
    NO_FREE_ZONE,
    MANY_ZONES, /* more than a peer could hold in memory */
    MAC_POINTER,
    MAC_HANDLE,
    MAC_QUERY,
    FINITE_HEAP,
    PMR,
    FOOTPRINT, /* the result is the memory held, and not the time */
    TOOLBOX,
    TRACE,         /* the workload's command is recorded once, and the VM replays it */
    WHOLE_PROGRAM, /* the workload's command stands alone, and is timed from outside */
    INTERFACES
};

struct workload {
    const char *name;
    enum interface interface;
    const char *command;  /* in the shell's syntax */
    const char *baseline; /* if set, the result is the speed relative to a run with this setting */
};

/* How a table shows the contenders after the first. */
enum view {
    RATIOS,   /* against the first */
    FIGURES,  /* as measured */
    RELATIVE, /* each against its own baseline */
    HELD,     /* memory, as measured */
    LOCKS,    /* how many locks each took; only Octavo tells */
};

struct group {
    const char *name;
    const char *title;
    const char *subject;
    const char *rivals;               /* separated by commas */
    const struct workload *workloads; /* ends with a null name */
    enum view view;
    unsigned launches; /* each repeat is the mean of this many runs */
};

struct contender {
    const char *name;
    const char *const *programs; /* by interface; "" where none is needed */
    const char *preload;         /* libraries, separated by colons */
    const char *owner;           /* where malloc must come from, if not from the first of them */
    bool is_peer;                /* not a form of Octavo */
    const char *options;         /* for OCTAVO_OPTIONS or MALLOC_CONF, or NULL */
};

/* A row is repeated while a spread is above the first. A result above the second is in no mean. */
#define GOOD_SPREAD  0.10
#define WORST_SPREAD 0.25

struct result {
    double time;   /* nanoseconds for an operation or a whole program; 0 if there is no result */
    double memory; /* peak resident bytes */
    double spread; /* the middle half of the repeats' times, as a share of the median */
    double locks;  /* taken for a million operations */
};

struct table {
    const struct group *group;
    enum view view;
    size_t rows, columns;
    const struct workload *workloads[MAX_WORKLOADS];
    const struct contender *contenders[MAX_CONTENDERS]; /* the subject is first */
    struct result results[MAX_WORKLOADS][MAX_CONTENDERS];
};

/* catalogue.c; the list ends with a null name. */
extern const struct group groups[];

/* contenders.c */
void use_octavo_library(const char *path);
const struct contender *find_contender(const char *name_or_definition);
void list_contenders(void);

/* run.c */
struct run {
    const struct workload *workload;
    const struct contender *contender;
    const char *settings; /* these override the workload's own */
    bool is_baseline;
};
struct outcome {
    struct result result;
    char output[1024];
};
bool is_installed(const struct contender *contender);
bool run_once(struct run run, struct outcome *outcome);
_Noreturn void become(struct run run);

/* measure.c; returns false if any run failed. */
bool measure_row(struct table *table, size_t row, const char *settings, unsigned repeats);

/* report.c */
double mean_speed_ratio(const struct table *table, size_t column);
void print_heading(FILE *out, const struct table *table);
void print_row(FILE *out, const struct table *table, size_t row);
void print_summary(FILE *out, const struct table *table);

/* chart.c */
void draw_chart(FILE *out, const struct table *tables, size_t count);

#endif
