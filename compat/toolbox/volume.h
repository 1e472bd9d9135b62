/* The host's whole tree as one Mac volume: directory ids, and names matched as the Mac did. */
#ifndef OCTT_VOLUME_H
#define OCTT_VOLUME_H

#include "host.h"

enum {
    VOLUME = -1
};

extern const unsigned char octt_volume_name[];

/* Where a specification leads on the host. */
struct location {
    host_path path; /* its directory has no links */
    enum host_kind kind;
    host_path alternative; /* if nothing is there, the spelling that a sidecar suggests, or "" */
};

OSErr octt_locate(const FSSpec *spec, struct location *location);

/* The id of an existing host directory, which it keeps for the life of the process. */
OSErr octt_directory_id(const char *path, long *id);

/* The directory that a volume and a directory id stand for, either of which may be 0. */
OSErr octt_choose_directory(short volume, long id, long *chosen);
void octt_set_default_directory(long id);

/* These two do not ask whether the last name exists. On failure they leave `spec` alone. */
OSErr octt_parse_path(short volume, long id, ConstStringPtr path, FSSpec *spec);
OSErr octt_parse_host_path(const char *native, FSSpec *spec);

#endif
