/* Which host file holds each part of a Mac file: the file itself, or a sidecar near it. */
#ifndef OCTT_SIDECAR_H
#define OCTT_SIDECAR_H

#include "container.h"
#include "volume.h"

struct holder {
    host_path path; /* "" if there is none, and then the container is PLAIN and not open */
    enum format presumed;
    struct container container;
};

/* Gives fnfErr, with a valid location, if there is neither a file, a directory nor a sidecar with
 * resources. In the last case the kind is HOST_NOTHING. */
OSErr octt_find(const FSSpec *spec, struct location *location);

/* The same, with fnfErr for a directory. */
OSErr octt_find_file(const FSSpec *spec, struct location *location);

/* Finds the container that has a part of the file at `path`, or else one that could have it. A data
 * fork that is simply the file has none. The caller closes the container's file. */
OSErr octt_find_holder(const char *path, enum part part, struct holder *holder);

/* Makes an AppleDouble sidecar with no fork, for a part that has no holder. */
OSErr octt_make_holder(const char *path, const uint8_t info[FINFO_SIZE], struct holder *holder);

OSErr octt_remove_sidecars(const char *path);

#endif
