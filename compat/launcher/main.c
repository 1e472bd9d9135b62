/* The octavo command line. The program replaces this process, so its signals and its exit status
 * need no passing on. */
#include "../heap/heap.h"
#include "launcher.h"
#include "record.h"

#include <err.h>
#include <errno.h>
#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char help[] =
    "Usage: octavo run [OPTION]... [--] PROGRAM [ARGUMENT]...\n"
    "   or: octavo heap [OPTION]... FILE\n"
    "Run an unmodified program, and those that it starts, on the Octavo allocator;\n"
    "or read a heap profile (see 'octavo heap --help').\n"
    "\n"
    "      --check              use the checking allocator, which reports heap errors\n"
    "      --stats              print the heap's statistics at exit\n"
    "      --record FILE        write a trace of its allocations, for octavo-vm\n"
    "      --profile FILE       write a heap profile, for octavo heap\n"
    "  -o, --option NAME=VALUE  set a run-time option; may be repeated\n"
    "  -h, --help               print this help\n"
    "      --version            print the version\n";

static const char help_on_status[] =
    "\n"
    "The exit status is the program's; or 2 for a bad command line, 125 if Octavo cannot be\n"
    "preloaded, 126 if PROGRAM cannot be run, 127 if it is not found. See octavo(1).\n";

static const struct library fast_allocator = {"liboctavo.so.0", "lib/.libs", "."};
static const struct library checking_allocator = {"liboctavo.so.0", "lib/check/.libs",
                                                  "octavo/check"};

static const char *trace_path;

char *format(const char *pattern, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, pattern);
    if (vasprintf(&text, pattern, arguments) < 0)
        err(EXIT_CANNOT_PRELOAD, NULL);
    va_end(arguments);
    return text;
}

static _Noreturn void print_and_exit(const char *text)
{
    if (fputs(text, stdout) == EOF || fflush(stdout) == EOF)
        err(EXIT_FAILURE, "standard output");
    exit(EXIT_SUCCESS);
}

_Noreturn void refuse(const char *complaint)
{
    if (complaint)
        warnx("%s", complaint);
    fputs("Try 'octavo --help'.\n", stderr);
    exit(EXIT_USAGE);
}

/* Reads options up to the next word that is not one. */
static void read_options(int argc, char **argv, const struct library **allocator)
{
    static const struct option options[] = {
        {"check", no_argument, NULL, 'c'},         {"stats", no_argument, NULL, 's'},
        {"option", required_argument, NULL, 'o'},  {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'V'},       {"record", required_argument, NULL, 'r'},
        {"profile", required_argument, NULL, 'p'}, {NULL, 0, NULL, 0},
    };
    for (;;) {
        switch (getopt_long(argc, argv, "+ho:", options, NULL)) {
        case 'c':
            *allocator = &checking_allocator;
            break;
        case 's':
            add_options("stats=1");
            break;
        case 'r':
            trace_path = optarg;
            break;
        case 'p':
            if (strchr(optarg, ','))
                refuse("the profile's name cannot hold a comma");
            add_options(format("profile=%s,profile_owner=%ld", optarg, (long)getpid()));
            break;
        case 'o':
            add_options(optarg);
            break;
        case 'h':
            print_and_exit(format("%s%s%s", help, describe_options(), help_on_status));
        case 'V':
            print_and_exit("octavo " PACKAGE_VERSION "\n");
        case -1:
            return;
        default:
            refuse(NULL);
        }
    }
}

int main(int argc, char **argv)
{
    const struct library *allocator = &fast_allocator;
    argv[0] = program_invocation_short_name; /* for getopt's messages */
    read_options(argc, argv, &allocator);
    if (optind >= argc)
        refuse("no command given");
    if (strcmp(argv[optind], "heap") == 0)
        return heap_main(argc - optind, argv + optind);
    if (strcmp(argv[optind], "run") != 0)
        refuse(format("unknown command '%s'", argv[optind]));

    argc -= optind;
    argv += optind;
    argv[0] = program_invocation_short_name;
    optind = 0;
    read_options(argc, argv, &allocator);
    if (optind >= argc)
        refuse("no program given");

    if (!OCT_OVERRIDE)
        errx(EXIT_CANNOT_PRELOAD, "this Octavo was configured with --disable-override, so it "
                                  "cannot replace a program's malloc");
    char **command = argv + optind;
    const char *program = find_program(command[0]);
    bool is_sanitized = program && uses_address_sanitizer(program);

    /* AddressSanitizer must be loaded first, and keeps malloc for itself. */
    (is_sanitized ? put_first_in_library_path : preload)(allocator);
    if (is_sanitized && (allocator != &checking_allocator || trace_path)) {
        warnx("warning: %s uses AddressSanitizer, so its malloc bypasses Octavo", program);
    } else if (program && !is_sanitized) {
        /* Only now: if the trace's name was left out, `trace_path` is the user's program. */
        if (trace_path)
            record_to(trace_path);
        warn_unless_preloadable(program);
    }
    execvp(command[0], command);
    err(errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_EXECUTE, "cannot run %s", command[0]);
}
