/* The right to replace a container. Each of its parts has one writer at most, and all its writers
 * are in one process. Readers need no claim: they keep the file that they opened. */
#ifndef OCTT_CLAIM_H
#define OCTT_CLAIM_H

#include "sidecar.h"

struct claim {
    struct claim *next;
    host_file lock; /* the file that is at the path now */
    enum format presumed;
    unsigned parts; /* a bit for each part that has a writer */
    char path[];    /* without links */
};

/* Gives wrPermErr if the container cannot be written back, permErr if it is locked, and opWrErr if
 * the part has a writer. */
OSErr octt_claim(const struct holder *holder, enum part part, struct claim **claim);
void octt_release(struct claim *claim, enum part part);

/* The claim on a part, if this process has one. */
struct claim *octt_claim_on(const struct holder *holder, enum part part);

/* Replaces the container with one that has these bytes as that part, or fails and leaves it. */
OSErr octt_replace(struct claim *claim, enum part part, const uint8_t *bytes, size_t count);

#endif
