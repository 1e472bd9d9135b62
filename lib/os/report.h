/* Messages and error reports. Nothing here allocates, so it works with a damaged heap. */
#ifndef OCT_REPORT_H
#define OCT_REPORT_H

#include "base/base.h"

/* Writes one line to standard error, or to the file that the log option names. */
OCT_PRINTF(1, 2) void oct_say(const char *format, ...);

/* The word that follows "octavo:" in a report. */
const char *oct_error_name(enum oct_error error);

/* Asks the program's error handler whether to drop the error. Hold no lock. */
bool oct_error_is_handled(enum oct_error error, const void *address);

/* Ends a report: aborts, unless on_error=continue. */
void oct_error_conclude(void);

/* A whole report of one line. Hold no lock. */
__attribute__((cold)) void oct_fault(enum oct_error error, const void *address,
                                     const char *message);

#endif
