/* The command line of octavo heap. */
#include "heap.h"
#include "profile.h"

#include <err.h>
#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define EXIT_USAGE 2

static const char help[] =
    "Usage: octavo heap [OPTION]... FILE\n"
    "Show who holds the memory in a profile from 'octavo run --profile FILE'.\n"
    "\n"
    "      --at peak|end|total  the live blocks at the peak (the default) or at the end,\n"
    "                           or all that were ever allocated\n"
    "      --base FILE          show what has grown since an earlier profile\n"
    "      --top N              list N holders (10)\n"
    "      --wrapper PATTERN    look through these functions or modules too; may be repeated\n"
    "      --raw                look through no wrappers\n"
    "      --folded             print 'outer;inner BYTES' lines, for flame-graph tools\n"
    "      --html OUT           write a page with a flame graph and memory over time\n"
    "      --pprof OUT          write a profile for 'go tool pprof'\n"
    "  -h, --help               print this help\n";

struct settings {
    const char *file, *base, *html, *pprof;
    enum moment moment;
    size_t top;
    bool folded, wants_help;
};

static _Noreturn void refuse(const char *complaint, const char *word)
{
    if (complaint)
        warnx(word ? "%s, not '%s'" : "%s", complaint, word);
    fputs("Try 'octavo heap --help'.\n", stderr);
    exit(EXIT_USAGE);
}

static enum moment parse_moment(const char *word)
{
    static const char *const names[] = {[AT_PEAK] = "peak", [AT_END] = "end", [IN_TOTAL] = "total"};

    for (size_t i = 0; i < MOMENT_COUNT; i++)
        if (strcmp(word, names[i]) == 0)
            return (enum moment)i;
    refuse("--at takes peak, end or total", word);
}

static size_t parse_count(const char *word)
{
    char *end;
    long count = strtol(word, &end, 10);

    if (*end || count < 1)
        refuse("--top takes a number from 1 up", word);
    return (size_t)count;
}

static struct settings read_settings(int argc, char **argv)
{
    static const struct option options[] = {
        {"at", required_argument, NULL, 'a'},   {"base", required_argument, NULL, 'b'},
        {"top", required_argument, NULL, 't'},  {"wrapper", required_argument, NULL, 'w'},
        {"raw", no_argument, NULL, 'r'},        {"folded", no_argument, NULL, 'f'},
        {"html", required_argument, NULL, 'H'}, {"pprof", required_argument, NULL, 'p'},
        {"help", no_argument, NULL, 'h'},       {NULL, 0, NULL, 0},
    };
    struct settings settings = {.moment = AT_PEAK, .top = 10};

    argv[0] = program_invocation_short_name; /* for getopt's messages */
    optind = 0;
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        switch (option) {
        case 'a':
            settings.moment = parse_moment(optarg);
            break;
        case 'b':
            settings.base = optarg;
            break;
        case 't':
            settings.top = parse_count(optarg);
            break;
        case 'w':
            add_wrapper(optarg);
            break;
        case 'r':
            add_wrapper(NULL);
            break;
        case 'f':
            settings.folded = true;
            break;
        case 'H':
            settings.html = optarg;
            break;
        case 'p':
            settings.pprof = optarg;
            break;
        case 'h':
            settings.wants_help = true;
            return settings;
        default:
            refuse(NULL, NULL);
        }
    }
    if (optind != argc - 1)
        refuse(optind == argc ? "no profile given"
                              : "give one profile; an earlier one goes after --base",
               NULL);
    settings.file = argv[optind];
    return settings;
}

static bool is_same_file(const char *one, const char *other)
{
    struct stat a, b;

    return one && other && stat(one, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

static void finish(FILE *out, const char *name)
{
    if (fflush(out) == EOF || ferror(out))
        err(EXIT_FAILURE, "%s", name);
}

static void write_file(const char *path, const struct settings *settings,
                       const struct profile *profile,
                       void (*write)(FILE *, const struct profile *, enum moment))
{
    if (is_same_file(path, settings->file) || is_same_file(path, settings->base))
        errx(EXIT_USAGE, "%s is the profile itself: name another file to write", path);

    FILE *out = strcmp(path, "-") == 0 ? stdout : fopen(path, "w");
    if (!out)
        err(EXIT_FAILURE, "%s", path);
    write(out, profile, settings->moment);
    finish(out, path);
}

static struct profile *load(const char *path)
{
    struct profile *profile = read_profile(path);

    name_frames(profile);
    return profile;
}

static void show(const struct settings *settings)
{
    struct profile *profile = load(settings->file);

    if (settings->base)
        subtract_base(profile, load(settings->base));
    merge_sites(profile);
    if (settings->html)
        write_file(settings->html, settings, profile, write_html);
    if (settings->pprof)
        write_file(settings->pprof, settings, profile, write_pprof);
    if (settings->folded)
        write_folded(stdout, profile, settings->moment);
    else if (!settings->html && !settings->pprof)
        write_holders(stdout, profile, settings->moment, settings->top);
}

int heap_main(int argc, char **argv)
{
    struct settings settings = read_settings(argc, argv);

    if (settings.wants_help)
        fputs(help, stdout);
    else
        show(&settings);
    finish(stdout, "standard output");
    return EXIT_SUCCESS;
}
