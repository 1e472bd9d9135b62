/* The report for people: who holds the memory, and in which zones. */
#include "profile.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define PATHS_SHOWN   3 /* for each holder */
#define CALLERS_SHOWN 3 /* on each path */
#define INDENT        "                              "

/* Sites that have something in common, and their sum. */
struct group {
    const struct site **sites;
    size_t count;
    struct amount amounts[MOMENT_COUNT];
};

typedef int order(const void *a, const void *b);

static enum moment shown;
static bool is_difference;

/* Each result lasts for the next few calls. */
static const char *in_units(int64_t bytes, bool with_sign)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    static char texts[4][32];
    static size_t turn;
    char *text = texts[turn++ % LENGTH_OF(texts)];
    double value = (double)bytes;
    size_t unit = 0;

    for (; value >= 1024 || value <= -1024; unit++)
        value /= 1024;
    snprintf(text, sizeof *texts, "%s%.*f %s", with_sign && bytes > 0 ? "+" : "", unit > 0, value,
             units[unit]);
    return text;
}

static const char *size_text(int64_t bytes)
{
    return in_units(bytes, is_difference);
}

/* The frame `steps` calls out from the holder, or NULL. */
static const struct frame *caller_of(const struct site *site, size_t steps)
{
    return steps <= site->holder ? site->frames[site->holder - steps] : NULL;
}

static int by_callers(const void *a, const void *b, size_t steps)
{
    for (size_t i = 0; i <= steps; i++) {
        const struct frame *one = caller_of(*(const struct site *const *)a, i);
        const struct frame *other = caller_of(*(const struct site *const *)b, i);

        if (one != other)
            return strcmp(one ? one->label : "", other ? other->label : "");
    }
    return 0;
}

static int by_holder(const void *a, const void *b)
{
    return by_callers(a, b, 0);
}

static int by_path(const void *a, const void *b)
{
    return by_callers(a, b, CALLERS_SHOWN);
}

static int by_zone(const void *a, const void *b)
{
    return strcmp((*(const struct site *const *)a)->zone, (*(const struct site *const *)b)->zone);
}

static int largest_first(const void *a, const void *b)
{
    const struct group *one = a, *other = b;
    int by_bytes = ORDER(other->amounts[shown].bytes, one->amounts[shown].bytes);

    return by_bytes ? by_bytes : ORDER(one->sites, other->sites);
}

/* Divides a group by `compare`, largest part first. Returns the number of parts that hold memory.
 */
static size_t divide(const struct group *whole, order *compare, struct group **result)
{
    struct group *parts = *result = allocate(whole->count, sizeof *parts);
    size_t count = 0;

    qsort(whole->sites, whole->count, sizeof(struct site *), compare);
    for (size_t i = 0; i < whole->count; i++) {
        if (i == 0 || compare(&whole->sites[i - 1], &whole->sites[i]) != 0)
            parts[count++].sites = &whole->sites[i];
        parts[count - 1].count++;
        add_amounts(parts[count - 1].amounts, whole->sites[i]->amounts);
    }
    qsort(parts, count, sizeof *parts, largest_first);
    while (count > 0 && parts[count - 1].amounts[shown].bytes <= 0)
        count--;
    return count;
}

static void write_row(FILE *out, const struct group *group, int64_t all_bytes, const char *name)
{
    struct amount amount = group->amounts[shown];

    fprintf(out, "%11s %5.1f%% %10" PRId64 "  %s\n", size_text(amount.bytes),
            100 * (double)amount.bytes / (double)all_bytes, amount.blocks, name);
}

static void write_paths(FILE *out, const struct group *holder)
{
    struct group *paths;
    size_t count = divide(holder, by_path, &paths);

    for (size_t i = 0; i < min_size(count, PATHS_SHOWN); i++) {
        const struct frame *caller;

        for (size_t steps = 1;
             steps <= CALLERS_SHOWN && (caller = caller_of(*paths[i].sites, steps)); steps++)
            fprintf(out, INDENT "  %s%sfrom %s\n",
                    count > 1 && steps == 1 ? size_text(paths[i].amounts[shown].bytes) : "",
                    count > 1 ? (steps == 1 ? " " : "  ") : "", caller->label);
    }
    if (count > PATHS_SHOWN)
        fprintf(out, INDENT "  and from %zu more\n", count - PATHS_SHOWN);
    free(paths);
}

/* Writes the first `most` parts of `all`, as a table. */
static void write_table(FILE *out, const struct group *all, order *compare, size_t most)
{
    struct group *parts, others = {0};
    size_t count = divide(all, compare, &parts);
    const char *subject = compare == by_zone ? "zone" : "holder";
    int64_t bytes = 0;
    char name[64];

    for (size_t i = 0; i < count; i++)
        bytes += parts[i].amounts[shown].bytes;
    if (count > 0)
        fprintf(out, "\n%11s %6s %10s  %s\n", "bytes", "share", "blocks", subject);
    else if (compare == by_holder)
        fprintf(out, "\nNothing %s.\n", is_difference ? "has grown" : "is held");
    for (size_t i = 0; i < count; i++) {
        if (i >= most) {
            add_amounts(others.amounts, parts[i].amounts);
        } else if (compare == by_zone) {
            write_row(out, &parts[i], bytes, parts[i].sites[0]->zone);
        } else {
            write_row(out, &parts[i], bytes, caller_of(parts[i].sites[0], 0)->label);
            write_paths(out, &parts[i]);
        }
    }
    snprintf(name, sizeof name, "%zu more; see --top", count - most);
    if (count > most)
        write_row(out, &others, bytes, name);
    free(parts);
}

static void write_origin(FILE *out, const char *lead, const struct profile *profile)
{
    fprintf(out, "%s%s, process %" PRId64 ", after %.1f s (%s); ", lead, profile->program,
            profile->pid, (double)profile->milliseconds / 1000, profile->reason);
    if (profile->rate > 1)
        fprintf(out, "one sample in %s\n", in_units(profile->rate, false));
    else
        fputs("every block counted\n", out);
}

void write_holders(FILE *out, const struct profile *profile, enum moment moment, size_t most)
{
    static const char *const titles[] = {"At the peak:", "At the end:", "Ever allocated:"};
    struct group all = {.sites = allocate(profile->sites.count, sizeof(struct site *))};

    shown = moment;
    is_difference = profile->base != NULL;
    for (; all.count < profile->sites.count; all.count++) {
        all.sites[all.count] = &profile->sites.items[all.count];
        add_amounts(all.amounts, all.sites[all.count]->amounts);
    }
    write_origin(out, "", profile);
    if (profile->base)
        write_origin(out, "less ", profile->base);
    for (size_t i = 0; i < MOMENT_COUNT; i++)
        fprintf(out, "%-15s %11s in %" PRId64 " block%s%s\n", titles[i],
                size_text(all.amounts[i].bytes), all.amounts[i].blocks,
                all.amounts[i].blocks == 1 ? "" : "s", i == moment ? ", shown below" : "");
    if (is_difference && moment == AT_PEAK &&
        all.amounts[AT_END].bytes > 2 * all.amounts[AT_PEAK].bytes && all.amounts[AT_END].bytes > 0)
        fputs("The end has grown more than the peak: try --at end.\n", out);
    write_table(out, &all, by_holder, most);
    write_table(out, &all, by_zone, most);
    free(all.sites);
}
