/* Both do nothing in the fast build, and need the lock. */
#ifndef OCTM_STRAY_H
#define OCTM_STRAY_H

#include "heap.h"

/* Reports, and returns true, if `address` is the low half of an address in a live block. */
bool octm_report_if_truncated(const void *address);

/* Reports an attempt to dispose of a block of another kind, or of no block at all. */
void octm_report_stray(const void *address, const char *message);

#endif
