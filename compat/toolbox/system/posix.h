/* Where the systems that share posix.c differ. Each has a file here, which also defines
 * octt_host_spell and octt_host_finder_info. */
#ifndef OCTT_POSIX_H
#define OCTT_POSIX_H

#include "../host.h"

/* Relative to the home directory. */
extern const char octt_posix_preferences[];

/* The file beside which the program's resources lie, or "". */
void octt_posix_program(host_path result);

/* Copies what a file has besides its bytes, owner and mode. */
void octt_posix_copy_attributes(const char *from, const char *to);

#endif
