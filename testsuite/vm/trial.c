/* See trial.h. */
#include "trial.h"

#include "failure.h"
#include "machine.h"
#include "meter.h"
#include "progress.h"
#include "settings.h"
#include "store.h"

#include <err.h>
#include <octavo.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

FILE *trial_script(void)
{
    int file = memfd_create("script", MFD_CLOEXEC);
    FILE *stream = file < 0 ? NULL : fdopen(file, "w");
    if (!stream)
        err(EXIT_TROUBLE, "cannot make a file for the script");
    return stream;
}

static size_t system_requests(void)
{
    struct oct_stats stats;
    oct_get_stats(&stats);
    return stats.system_requests;
}

static void fail_request(size_t number, bool lasting)
{
    char text[24];
    snprintf(text, sizeof text, "%zu", number);
    if (oct_set_option("fail_system_stays", lasting ? "1" : "0") != 0 ||
        oct_set_option("fail_system", text) != 0)
        fail(EXIT_TROUBLE, "cannot set the option fail_system to %s", text);
}

static _Noreturn void be_child(const struct trial *trial, struct verdict *verdict)
{
    progress_disable();
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    if (trial->silent)
        dup2(memfd_create("messages", MFD_CLOEXEC), STDERR_FILENO);
    cause_of_failure = &verdict->cause;
    place.script = trial->name;
    settings.modelled = settings.watched = true;
    settings.unpredictable = trial->failing_request > 0;

    size_t before = system_requests();
    if (trial->failing_request)
        fail_request(trial->failing_request, trial->lasting);
    machine_run(fileno(trial->script), trial->name);
    verdict->requests = system_requests() - before;
    verdict->refusals = (size_t)meter.refusals;
    if (trial->failing_request)
        fail_request(0, false);
    machine_clear_up();
    _exit(EXIT_SUCCESS);
}

struct verdict trial_run(const struct trial *trial)
{
    static struct verdict *shared;
    if (!shared)
        shared = store_take(sizeof *shared);
    *shared = (struct verdict){0};
    if (fflush(trial->script) != 0 || lseek(fileno(trial->script), 0, SEEK_SET) != 0)
        err(EXIT_TROUBLE, "cannot store the script");
    fflush(stdout);

    int status = 0;
    pid_t child = fork();
    if (child == 0)
        be_child(trial, shared);
    if (child < 0 || waitpid(child, &status, 0) < 0)
        err(EXIT_TROUBLE, "cannot run a child process");
    shared->status = status;
    if (WIFSIGNALED(status) && !trial->silent)
        fprintf(stderr, "%s: %s\n", trial->name,
                WTERMSIG(status) == SIGALRM ? "the allocator hung" : strsignal(WTERMSIG(status)));
    return *shared;
}

struct verdict trial_sweep(struct trial *trial)
{
    trial->failing_request = 0;
    struct verdict first = trial_run(trial);
    size_t noticed = 0;
    for (size_t run = 0; first.status == 0 && run < 2 * first.requests; run++) {
        trial->failing_request = run / 2 + 1;
        trial->lasting = run % 2;
        progress_show("failing request %zu of %zu", trial->failing_request, first.requests);
        struct verdict verdict = trial_run(trial);
        if (verdict.status != 0)
            return verdict;
        noticed += verdict.refusals > first.refusals;
    }
    first.refusals = noticed;
    trial->failing_request = 0;
    return first;
}
