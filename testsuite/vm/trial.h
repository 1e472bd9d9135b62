/* Runs a script in a child process, under the model, so that each run has a fresh allocator and a
 * crash or a hang is only a result. The caller must not have used Octavo. */
#ifndef TRIAL_H
#define TRIAL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

struct trial {
    FILE *script; /* from trial_script */
    const char *name;
    bool silent;
    size_t failing_request; /* which request to the system fails, counting from 1; or 0 */
    bool lasting;           /* so do all later ones, which no retry can get past */
};

struct verdict {
    int status;        /* as from wait: 0 if all went well */
    const char *cause; /* the same for two faults of one kind */
    size_t requests;   /* made to the system by the script */
    size_t refusals;   /* of calls; for a sweep, the runs that had more than the first */
};

/* An empty file to write a script in. */
__attribute__((returns_nonnull)) FILE *trial_script(void);

struct verdict trial_run(const struct trial *trial);

/* Runs it once as it is, then twice for each of its requests: with that one failing, and with all
 * from that one on. Returns the verdict of the first run, or of the first that goes wrong;
 * `failing_request` then says which. */
struct verdict trial_sweep(struct trial *trial);

#endif
