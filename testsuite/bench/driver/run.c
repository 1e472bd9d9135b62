/* Runs one workload on one contender, in a process of its own, and proves whose malloc it had. */
#include "../probe.h"
#include "bench.h"

#include <err.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#include <wordexp.h>

#define PROBE BENCH_DIRECTORY "/.libs/probe.so"

enum {
    TIME_LIMIT_SECONDS = 60,
    MAX_LINE = 3 * PATH_MAX
};

/* Formats a command line, and splits it as the shell would. */
__attribute__((format(printf, 1, 2))) static wordexp_t split(const char *format, ...)
{
    char line[MAX_LINE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);

    setenv("BUILD", BUILD_DIRECTORY, 1);
    setenv("BENCH", BENCH_DIRECTORY, 1);
    setenv("PROGRAMS", SOURCE_DIRECTORY "/testsuite/programs", 1);
    setenv("PYTHONMALLOC", "malloc", 1);
    wordexp_t words;
    if (wordexp(line, &words, WRDE_NOCMD) != 0)
        errx(EXIT_FAILURE, "cannot split this command into words: %s", line);
    return words;
}

static _Noreturn void execute(char **command, const char *preload, const char *options)
{
    /* These two profilers are set up by variables of their own. */
    setenv("DUMP_HEAPTRACK_OUTPUT", BENCH_DIRECTORY "/heaptrack.profile", 1);
    if (options != NULL && strstr(preload, "jemalloc") != NULL)
        setenv("MALLOC_CONF", options, 1);
    else if (options != NULL)
        setenv("OCTAVO_OPTIONS", options, 1);
    setenv("LD_PRELOAD", preload, 1);
    execvp(command[0], command);
    warn("%s", command[0]);
    _exit(EXIT_FAILURE);
}

static double nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static void collect(int file, char *text, size_t size)
{
    ssize_t length = pread(file, text, size - 1, 0);
    text[length > 0 ? length : 0] = '\0';
    close(file);
}

static bool owns_malloc(const struct contender *contender, const char *library)
{
    if (contender->owner != NULL)
        return strstr(library, contender->owner) != NULL;
    return memmem(library, strlen(library), contender->preload, strcspn(contender->preload, ":"));
}

/* Returns NULL, or what went wrong. */
static const char *launch(char **command, const struct contender *contender, bool is_trial,
                          struct outcome *outcome)
{
    char preload[MAX_LINE];
    snprintf(preload, sizeof preload, "%s:%s", PROBE, contender->preload);
    int output = memfd_create("output", MFD_CLOEXEC);
    int findings = memfd_create("findings", 0);

    fflush(NULL);
    double start = nanoseconds();
    pid_t child = fork();
    if (child == 0) {
        dup2(output, STDOUT_FILENO);
        dup2(is_trial ? output : STDERR_FILENO, STDERR_FILENO);
        dup2(findings, PROBE_DESCRIPTOR);
        alarm(TIME_LIMIT_SECONDS);
        execute(command, preload, contender->options);
    }
    int status;
    if (child < 0 || waitpid(child, &status, 0) < 0)
        err(EXIT_FAILURE, "cannot run %s", command[0]);
    outcome->result.time = nanoseconds() - start;

    char report[MAX_LINE];
    char *library;
    collect(output, outcome->output, sizeof outcome->output);
    collect(findings, report, sizeof report);
    const char *last = strrchr(report, '\n'); /* its children end before it */
    outcome->result.memory = strtod(last != NULL ? last : report, &library) * 1024;

    if (WIFSIGNALED(status))
        return strsignal(WTERMSIG(status));
    if (WEXITSTATUS(status) != 0)
        return "the program failed";
    return owns_malloc(contender, library) ? NULL : "malloc came from another library";
}

bool is_installed(const struct contender *contender)
{
    if (contender->preload[0] == '\0')
        return true;
    char program[] = "true";
    struct outcome outcome;
    return launch((char *[]){program, NULL}, contender, true, &outcome) == NULL &&
           outcome.output[0] == '\0'; /* the loader complains of a library that it cannot find */
}

/* Returns the path of the workload's trace, which is recorded when first needed. */
static const char *trace_of(const struct workload *workload)
{
    static char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s.trace", BENCH_DIRECTORY, workload->name);
    if (access(path, R_OK) == 0)
        return path;

    static const struct contender launcher = {.preload = "",
                                              .owner = ""}; /* it does its own preloading */
    wordexp_t command = split("\"$BUILD\"/octavo run --record \"$BENCH\"/%s.trace %s",
                              workload->name, workload->command);
    struct outcome outcome;
    const char *fault = launch(command.we_wordv, &launcher, false, &outcome);
    wordfree(&command);
    if (fault != NULL) {
        warnx("recording %s: %s", workload->name, fault);
        unlink(path);
    }
    return path;
}

static wordexp_t command_of(struct run run)
{
    const struct workload *workload = run.workload;
    if (workload->interface == WHOLE_PROGRAM)
        return split("%s", workload->command);
    if (workload->interface == TRACE)
        return split("\"$BUILD\"/octavo-vm run --no-model --api libc '%s'", trace_of(workload));
    return split("\"$BENCH\"/%s %s %s %s", run.contender->programs[workload->interface],
                 workload->command, run.settings, run.is_baseline ? workload->baseline : "");
}

void become(struct run run)
{
    execute(command_of(run).we_wordv, run.contender->preload, run.contender->options);
}

/* The harness and the VM both print a result as the first number with its unit after it. */
static double reported(const char *output, const char *spaced_unit)
{
    const char *unit = strstr(output, spaced_unit);
    if (unit == NULL)
        return 0;
    const char *space = memrchr(output, ' ', (size_t)(unit - output));
    return strtod(space != NULL ? space : output, NULL);
}

bool run_once(struct run run, struct outcome *outcome)
{
    wordexp_t command = command_of(run);
    const char *fault = launch(command.we_wordv, run.contender, false, outcome);
    wordfree(&command);
    if (run.workload->interface == FOOTPRINT)
        outcome->result.time = outcome->result.memory = reported(outcome->output, " bytes ");
    else if (run.workload->interface != WHOLE_PROGRAM)
        outcome->result.time = reported(outcome->output, " ns ");
    outcome->result.locks = reported(outcome->output, " locks ");
    if (fault == NULL && outcome->result.time <= 0)
        fault = "the program reported no time";
    if (fault != NULL)
        warnx("%s on %s: %s", run.workload->name, run.contender->name, fault);
    return fault == NULL;
}
