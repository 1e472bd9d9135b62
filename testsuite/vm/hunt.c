/* See hunt.h. */
#include "hunt.h"

#include "api.h"
#include "generator.h"
#include "progress.h"
#include "settings.h"
#include "trial.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static struct program program;

/* Which statements remain: in the shortest failing program so far, and in the one being tried. */
static bool *kept, *tried;

static void make_program(const struct hunt *hunt, uint64_t seed)
{
    if (!kept) {
        program.length = hunt->steps + 1;
        program.statements = store_take(program.length * sizeof *program.statements);
        kept = store_take(program.length);
        tried = store_take(program.length);
    }
    generate(&program, seed,
             option_is_set("limit") || option_is_set("mac_heap") || option_is_set("fail"));
    memset(kept, true, program.length);
}

static void print_program(FILE *out, const bool *chosen)
{
    for (size_t i = 0; i < program.length; i++)
        if (chosen[i])
            fprintf(out, "%s\n", program.statements[i].text);
}

static struct verdict try_program(struct trial *trial, const bool *chosen, bool sweeping)
{
    trial->script = trial_script();
    print_program(trial->script, chosen);
    struct verdict verdict = sweeping ? trial_sweep(trial) : trial_run(trial);
    fclose(trial->script);
    return verdict;
}

/* ---- Shrinking ---- */

static size_t count_kept(void)
{
    size_t count = 0;
    for (size_t i = 1; i < program.length; i++)
        count += kept[i];
    return count;
}

/* Makes `tried` of `kept`, less `count` statements below `end` and all that need them. Returns the
 * lowest that it dropped, or 1 if it reached the start. */
static size_t drop(size_t end, size_t count)
{
    memcpy(tried, kept, program.length);
    while (end > 1 && count > 0) {
        count -= tried[--end];
        tried[end] = false;
    }
    for (size_t i = end; i < program.length; i++) {
        const size_t *needs = program.statements[i].needs;
        tried[i] = tried[i] && tried[needs[0]] && tried[needs[1]];
    }
    return end;
}

/* Drops each stretch of `count` statements that the fault does not need. Returns whether any. */
static bool drop_stretches(struct trial *trial, struct verdict fault, size_t count)
{
    bool dropped = false;
    for (size_t end = program.length; end > 1;) {
        progress_show("shrinking: %zu instructions are left", count_kept());
        end = drop(end, count);
        if (memcmp(tried, kept, program.length) == 0)
            continue;
        /* Without those statements, the request that matters may have another number. */
        struct trial attempt = *trial;
        struct verdict verdict = try_program(&attempt, tried, trial->failing_request > 0);
        if (verdict.status == fault.status && verdict.cause == fault.cause) {
            memcpy(kept, tried, program.length);
            *trial = attempt;
            dropped = true;
        }
    }
    return dropped;
}

static void shrink(struct trial *trial, struct verdict fault)
{
    for (size_t count = count_kept() / 2; count > 1; count /= 2) {
        drop_stretches(trial, fault, count);
        if (count > count_kept())
            count = count_kept();
    }
    while (drop_stretches(trial, fault, 1))
        continue;
    progress_clear();
}

/* The comment comes last, so that the message's line number holds for the printed script. */
static void show_fault(struct trial *trial, uint64_t seed)
{
    const char *options = getenv("OCTAVO_OPTIONS");
    print_program(stdout, kept);
    printf("# Shrunk from seed %" PRIu64 ". To repeat: octavo-vm %s --api %s%s FILE\n", seed,
           trial->failing_request ? "sweep" : "run", settings.api->name,
           settings.plain ? " --plain" : "");
    if (options && *options && !strpbrk(options, "\r\n"))
        printf("# With OCTAVO_OPTIONS=%s\n", options);
    trial->silent = false;
    if (try_program(trial, kept, false).status == 0)
        fprintf(stderr, "%s: this script failed before, but does not fail every time\n",
                trial->name);
}

bool hunt_faults(const struct hunt *hunt)
{
    size_t requests = 0, refusals = 0;
    for (uint64_t done = 0; done < hunt->count; done++) {
        progress_show("%s: program %" PRIu64 " of %" PRIu64, settings.api->name, done + 1,
                      hunt->count);
        make_program(hunt, hunt->seed + done);
        struct trial trial = {.name = "random", .silent = true};
        struct verdict verdict = try_program(&trial, kept, hunt->sweeping);
        if (verdict.status != 0) {
            shrink(&trial, verdict);
            show_fault(&trial, hunt->seed + done);
            return false;
        }
        requests += verdict.requests;
        refusals += verdict.refusals;
    }
    progress_clear();
    printf("# %s: no fault in %" PRIu64 " program%s of %zu steps, from seed %" PRIu64,
           settings.api->name, hunt->count, hunt->count == 1 ? "" : "s", hunt->steps, hunt->seed);
    if (hunt->sweeping)
        printf(", with each of %zu system requests failed in turn; %zu runs saw a call fail",
               requests, refusals);
    putchar('\n');
    return true;
}

void hunt_print(const struct hunt *hunt)
{
    make_program(hunt, hunt->seed);
    print_program(stdout, kept);
}
