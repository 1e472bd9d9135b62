/* Making and deleting Mac files, and their Finder information. */
#ifndef OCTT_FILE_H
#define OCTT_FILE_H

#include "fork.h"

/* '????', the type and creator of a file that has none. */
#define UNKNOWN_TYPE 0x3F3F3F3F

OSErr octt_create_file(const FSSpec *spec, OSType creator, OSType type);
OSErr octt_create_directory(const FSSpec *spec, long *id);
OSErr octt_delete(const FSSpec *spec);
OSErr octt_open(const FSSpec *spec, enum part part, int permission, struct fork **fork);
OSErr octt_get_info(const FSSpec *spec, FInfo *info);
OSErr octt_set_info(const FSSpec *spec, const FInfo *info);

#endif
