/* From the library's paths to Windows' and back. C:\Games\x is /C/Games/x, \\server\share\x is
 * /UNC/server/share/x, and / is a directory of drives that only the library knows. */
#ifndef OCTT_WINDOWS_PATH_H
#define OCTT_WINDOWS_PATH_H

#include "../host.h"

#include <wchar.h>

typedef wchar_t wide_path[PATH_SIZE + 8];

/* Gives the form that starts with \\?\, which may be long and in which AUX is no device. Returns
 * `result`, which is empty if the path cannot exist. */
wchar_t *octt_to_windows(const char *path, wide_path result);

/* Takes a name, or a full path in any form. Returns false if it is too long. */
bool octt_name_from_windows(const wchar_t *name, host_path result);
bool octt_from_windows(const wchar_t *path, host_path result);

#endif
