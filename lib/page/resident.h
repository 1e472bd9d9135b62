/* How much memory the whole heap holds: spans in use and runs that are not clean, touched or not.
 */
#ifndef OCT_RESIDENT_H
#define OCT_RESIDENT_H

#include "base/base.h"

size_t oct_resident_bytes(void);
size_t oct_resident_peak(void);

/* Whether the limit option allows `size` more bytes. */
bool oct_resident_allows(size_t size);

void oct_resident_add(size_t size);
void oct_resident_subtract(size_t size);

#endif
