/* Prints a table, as Markdown that is aligned so as to read well on a terminal too. */
#include "bench.h"

#include <math.h>
#include <string.h>

enum {
    NAME_WIDTH = 21,
    RATIO_WIDTH = 12,
    FIGURE_WIDTH = 20,
    SPREAD_WIDTH = 6,
    MAX_CELL = 64
};

/* The subject against a rival: speed above 1 and memory below 1 are in the subject's favour.
   Both are NAN if either result is missing. */
struct ratio {
    double speed, memory;
    bool is_noisy;
};

static bool has_best_peer(const struct table *table)
{
    size_t peers = 0;
    for (size_t column = 1; column < table->columns; column++)
        peers += table->contenders[column]->is_peer;
    return table->view == RATIOS && peers > 1;
}

/* The column after the last contender's stands for the fastest peer of each row. */
static size_t shown_columns(const struct table *table)
{
    return table->columns + has_best_peer(table);
}

static struct result result_at(const struct table *table, size_t row, size_t column)
{
    if (column < table->columns)
        return table->results[row][column];
    struct result best = {0};
    for (size_t peer = 1; peer < table->columns; peer++) {
        struct result result = table->results[row][peer];
        if (table->contenders[peer]->is_peer && result.time > 0 &&
            (best.time == 0 || result.time < best.time))
            best = result;
    }
    return best;
}

static struct ratio ratio_at(const struct table *table, size_t row, size_t column)
{
    struct result subject = table->results[row][0];
    struct result rival = result_at(table, row, column);
    if (subject.time == 0 || rival.time == 0)
        return (struct ratio){NAN, NAN, false};
    return (struct ratio){rival.time / subject.time, subject.memory / rival.memory,
                          fmax(subject.spread, rival.spread) > WORST_SPREAD};
}

static struct ratio mean_ratio(const struct table *table, size_t column)
{
    struct ratio sum = {0, 0, false};
    double count = 0;
    for (size_t row = 0; row < table->rows; row++) {
        struct ratio ratio = ratio_at(table, row, column);
        if (!isnan(ratio.speed) && !ratio.is_noisy) {
            sum.speed += log(ratio.speed);
            sum.memory += log(ratio.memory);
            count++;
        }
    }
    return (struct ratio){exp(sum.speed / count), exp(sum.memory / count), false};
}

double mean_speed_ratio(const struct table *table, size_t column)
{
    return mean_ratio(table, column).speed;
}

static struct ratio worst_ratio(const struct table *table, size_t column)
{
    struct ratio worst = {NAN, NAN, false};
    for (size_t row = 0; row < table->rows; row++) {
        struct ratio ratio = ratio_at(table, row, column);
        worst =
            (struct ratio){fmin(worst.speed, ratio.speed), fmax(worst.memory, ratio.memory), false};
    }
    return worst;
}

static int width_of(const struct table *table, size_t column)
{
    bool is_figure = table->view == FIGURES || (table->view == RATIOS && column == 0);
    return is_figure ? FIGURE_WIDTH : RATIO_WIDTH;
}

static void print_cell(FILE *out, int width, const char *text)
{
    fprintf(out, " %*s |", width, text);
}

static void print_ratio(FILE *out, struct ratio ratio)
{
    char text[MAX_CELL] = "-";
    if (!isnan(ratio.speed))
        snprintf(text, sizeof text, "%s%.2f (%.2f)", ratio.is_noisy ? "~" : "", ratio.speed,
                 ratio.memory);
    print_cell(out, RATIO_WIDTH, text);
}

static void print_figure(FILE *out, struct result result)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    size_t unit = 0;
    for (; result.time >= 999.5 && unit + 1 < sizeof units / sizeof *units; unit++)
        result.time /= 1000;
    bool is_small = result.memory < 10e6;

    char text[MAX_CELL] = "-";
    if (result.time > 0)
        snprintf(text, sizeof text, "%.3g %s (%.0f %s)", result.time, units[unit],
                 result.memory / (is_small ? 1 << 10 : 1 << 20), is_small ? "KiB" : "MiB");
    print_cell(out, FIGURE_WIDTH, text);
}

static void print_rule(FILE *out, int width, char end)
{
    for (int i = 0; i <= width; i++)
        fputc('-', out);
    fprintf(out, "%c|", end);
}

void print_heading(FILE *out, const struct table *table)
{
    const char *subject = table->contenders[0]->name;
    fprintf(out, "\n### %s (`%s`)\n\n", table->group->title, table->group->name);
    if (table->view == RATIOS)
        fprintf(out, "Speed (and peak memory) of %s, as multiples of each rival's.\n", subject);
    else if (table->view == RELATIVE)
        fputs("Speed (and peak memory) of each, as multiples of its own baseline's.\n", out);
    else if (table->view == HELD)
        fputs("Resident memory, in MiB.\n", out);
    else if (table->view == LOCKS)
        fputs("Locks taken for a million operations.\n", out);
    else
        fputs("Time (and peak memory).\n", out);

    fprintf(out, "\n| %-*s |", NAME_WIDTH, "workload");
    for (size_t column = 0; column < shown_columns(table); column++)
        print_cell(out, width_of(table, column),
                   column < table->columns ? table->contenders[column]->name : "fastest peer");
    fprintf(out, " %*s |\n|", SPREAD_WIDTH, "spread");

    print_rule(out, NAME_WIDTH, '-');
    for (size_t column = 0; column < shown_columns(table); column++)
        print_rule(out, width_of(table, column), ':');
    print_rule(out, SPREAD_WIDTH, ':');
    fputc('\n', out);
}

void print_row(FILE *out, const struct table *table, size_t row)
{
    double spread = 0;
    fprintf(out, "| %-*s |", NAME_WIDTH, table->workloads[row]->name);
    for (size_t column = 0; column < shown_columns(table); column++) {
        struct result result = result_at(table, row, column);
        spread = fmax(spread, result.spread);
        if (table->view == RELATIVE)
            print_ratio(out, (struct ratio){result.time > 0 ? 1 / result.time : (double)NAN,
                                            result.memory, result.spread > WORST_SPREAD});
        else if (table->view == HELD)
            fprintf(out, " %*.0f |", RATIO_WIDTH, result.memory / (1 << 20));
        else if (table->view == LOCKS)
            fprintf(out, " %*.0f |", RATIO_WIDTH, result.locks);
        else if (table->view == FIGURES || column == 0)
            print_figure(out, result);
        else
            print_ratio(out, ratio_at(table, row, column));
    }
    fprintf(out, " %*.0f%% |\n", SPREAD_WIDTH - 1, 100 * spread);
}

static void print_summary_row(FILE *out, const struct table *table, const char *label,
                              struct ratio (*summarize)(const struct table *, size_t))
{
    fprintf(out, "| %-*s |", NAME_WIDTH, label);
    print_cell(out, FIGURE_WIDTH, "");
    for (size_t column = 1; column < shown_columns(table); column++)
        print_ratio(out, summarize(table, column));
    print_cell(out, SPREAD_WIDTH, "");
    fputc('\n', out);
}

void print_summary(FILE *out, const struct table *table)
{
    if (table->view != RATIOS || table->rows < 2 || table->columns < 2)
        return;
    print_summary_row(out, table, "**geometric mean**", mean_ratio);
    print_summary_row(out, table, "**worst**", worst_ratio);

    size_t last = shown_columns(table) - 1;
    double worst = worst_ratio(table, last).speed;
    for (size_t row = 0; row < table->rows; row++)
        if (ratio_at(table, row, last).speed <= worst)
            fprintf(out, "\nWorst row: %s, at %.2f times the speed of %s.\n",
                    table->workloads[row]->name, worst,
                    has_best_peer(table) ? "the fastest peer" : table->contenders[last]->name);
}
