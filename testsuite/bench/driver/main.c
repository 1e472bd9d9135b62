/* The benchmark driver's command line: chooses workloads and contenders, and runs the tables. */
#include "bench.h"

#include <err.h>
#include <fnmatch.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "Usage: bench [OPTION]... [GROUP | WORKLOAD | GROUP/WORKLOAD]...\n"
    "Times Octavo beside other allocators. Names may hold wildcards; the default is every group.\n"
    "\n"
    "  -c, --contenders LIST  the rivals, with commas; NAME=PATH adds any library, '' names none\n"
    "  -s, --subject NAME     the contender that the others are compared with\n"
    "  -l, --library PATH     use this liboctavo.so in place of the build tree's\n"
    "  -r, --repeats N        take the median of N runs (default 3)\n"
    "  -S, --set SETTINGS     override the workloads' settings, as in 'ops=50M live=4K'\n"
    "  -f, --figures          show times and sizes in place of ratios\n"
    "  -x, --exec             become the first workload on the subject, for perf or gdb\n"
    "      --markdown FILE    write the tables to FILE too\n"
    "      --chart FILE       draw the means in FILE, as SVG\n"
    "      --list             list the workloads and contenders\n";

static struct {
    const char *subject, *rivals, *settings;
    unsigned repeats;
    bool shows_figures, executes;
    FILE *markdown, *chart;
    const char *const *patterns; /* ends with NULL */
} options = {.settings = "", .repeats = 3, .patterns = (const char *const[]){"*/*", NULL}};

static void list_workloads(void)
{
    for (const struct group *group = groups; group->name != NULL; group++) {
        printf("%s: %s; %s against %s\n", group->name, group->title, group->subject,
               group->rivals[0] != '\0' ? group->rivals : "itself");
        for (const struct workload *workload = group->workloads; workload->name != NULL; workload++)
            printf("  %-22s %s%s%s\n", workload->name, workload->command,
                   workload->baseline != NULL ? "; baseline " : "",
                   workload->baseline != NULL ? workload->baseline : "");
    }
}

static FILE *create(const char *path)
{
    FILE *file = fopen(path, "we");
    if (file == NULL)
        err(EXIT_FAILURE, "%s", path);
    return file;
}

static unsigned parse_repeats(const char *text)
{
    char *end;
    long repeats = strtol(text, &end, 10);
    if (*end != '\0' || repeats < 1 || repeats > MAX_REPEATS)
        errx(EXIT_FAILURE, "repeats must be from 1 to %d, not '%s'", MAX_REPEATS, text);
    return (unsigned)repeats;
}

static void parse_options(int argc, char **argv)
{
    static const struct option names[] = {
        {"contenders", required_argument, NULL, 'c'},
        {"subject", required_argument, NULL, 's'},
        {"library", required_argument, NULL, 'l'},
        {"repeats", required_argument, NULL, 'r'},
        {"set", required_argument, NULL, 'S'},
        {"figures", no_argument, NULL, 'f'},
        {"exec", no_argument, NULL, 'x'},
        {"markdown", required_argument, NULL, 'M'},
        {"chart", required_argument, NULL, 'C'},
        {"list", no_argument, NULL, 'L'},
        {"help", no_argument, NULL, 'h'},
        {NULL, 0, NULL, 0},
    };
    for (int letter; (letter = getopt_long(argc, argv, "c:s:l:r:S:fxh", names, NULL)) != -1;) {
        switch (letter) {
        case 'c':
            options.rivals = optarg;
            break;
        case 's':
            options.subject = optarg;
            break;
        case 'l':
            use_octavo_library(optarg);
            break;
        case 'r':
            options.repeats = parse_repeats(optarg);
            break;
        case 'S':
            options.settings = optarg;
            break;
        case 'f':
            options.shows_figures = true;
            break;
        case 'x':
            options.executes = true;
            break;
        case 'M':
            options.markdown = create(optarg);
            break;
        case 'C':
            options.chart = create(optarg);
            break;
        case 'L':
            list_workloads();
            list_contenders();
            exit(EXIT_SUCCESS);
        case 'h':
            fputs(usage, stdout);
            exit(EXIT_SUCCESS);
        default:
            errx(EXIT_FAILURE, "try --help");
        }
    }
    if (optind < argc)
        options.patterns = (const char *const *)argv + optind;
}

/* Some groups share their workloads. A workload's name alone means the first of those groups. */
static bool is_home_group(const struct group *group)
{
    const struct group *first = groups;
    while (first->workloads != group->workloads)
        first++;
    return first == group;
}

static bool matches(const char *pattern, const struct group *group, const struct workload *workload)
{
    char path[128];
    snprintf(path, sizeof path, "%s/%s", group->name, workload->name);
    return strcmp(pattern, group->name) == 0 || fnmatch(pattern, path, FNM_PATHNAME) == 0 ||
           (is_home_group(group) && fnmatch(pattern, workload->name, 0) == 0);
}

static void check_pattern(const char *pattern)
{
    for (const struct group *group = groups; group->name != NULL; group++)
        for (const struct workload *workload = group->workloads; workload->name != NULL; workload++)
            if (matches(pattern, group, workload))
                return;
    errx(EXIT_FAILURE, "no group or workload is named '%s'; try --list", pattern);
}

static void choose_workloads(struct table *table, const struct contender *subject)
{
    for (const struct workload *workload = table->group->workloads; workload->name != NULL;
         workload++) {
        bool is_chosen = false;
        for (const char *const *pattern = options.patterns; *pattern != NULL; pattern++)
            is_chosen = is_chosen || matches(*pattern, table->group, workload);
        if (is_chosen && subject->programs[workload->interface] != NULL)
            table->workloads[table->rows++] = workload;
    }
}

static bool can_compete(const struct table *table, const struct contender *contender)
{
    for (size_t row = 0; row < table->rows; row++)
        if (contender->programs[table->workloads[row]->interface] != NULL)
            return true;
    return false;
}

static void add_contender(struct table *table, const struct contender *contender)
{
    if (table->columns == MAX_CONTENDERS)
        errx(EXIT_FAILURE, "at most %d contenders can run at once", MAX_CONTENDERS);
    if (is_installed(contender))
        table->contenders[table->columns++] = contender;
    else
        warnx("skipping %s in %s: cannot preload %s", contender->name, table->group->name,
              contender->preload);
}

/* Returns false if the group has nothing to run. */
static bool plan(struct table *table, const struct group *group)
{
    *table = (struct table){.group = group, .view = group->view};
    if (options.shows_figures && group->view == RATIOS)
        table->view = FIGURES;

    const struct contender *subject =
        find_contender(options.subject != NULL ? options.subject : group->subject);
    choose_workloads(table, subject);
    if (table->rows > 0)
        add_contender(table, subject);
    if (table->columns == 0)
        return false;
    if (options.executes)
        become((struct run){table->workloads[0], subject, options.settings, false});

    char *names = strdup(options.rivals != NULL ? options.rivals : group->rivals);
    for (char *name = strtok(names, ","); name != NULL; name = strtok(NULL, ",")) {
        const struct contender *rival = find_contender(name);
        if (rival != subject && can_compete(table, rival))
            add_contender(table, rival);
    }
    free(names);
    return true;
}

/* Prints each row as soon as it is known. Returns false if any run failed. */
static bool fill(struct table *table)
{
    bool succeeded = true;
    print_heading(stdout, table);
    for (size_t row = 0; row < table->rows; row++) {
        if (!measure_row(table, row, options.settings, options.repeats))
            succeeded = false;
        print_row(stdout, table, row);
    }
    print_summary(stdout, table);
    return succeeded;
}

static void write_markdown(FILE *out, const struct table *tables, size_t count)
{
    for (const struct table *table = tables; table < tables + count; table++) {
        print_heading(out, table);
        for (size_t row = 0; row < table->rows; row++)
            print_row(out, table, row);
        print_summary(out, table);
    }
}

int main(int argc, char **argv)
{
    parse_options(argc, argv);
    for (const char *const *pattern = options.patterns; *pattern != NULL; pattern++)
        check_pattern(*pattern);

    static struct table tables[MAX_GROUPS];
    size_t count = 0;
    bool succeeded = true;
    for (const struct group *group = groups; group->name != NULL; group++)
        if (plan(&tables[count], group) && !fill(&tables[count++]))
            succeeded = false;
    if (count == 0)
        errx(EXIT_FAILURE, "the subject can run none of these workloads");

    if (options.markdown != NULL)
        write_markdown(options.markdown, tables, count);
    if (options.chart != NULL)
        draw_chart(options.chart, tables, count);
    if (fflush(NULL) != 0)
        err(EXIT_FAILURE, "cannot write the results");
    return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
