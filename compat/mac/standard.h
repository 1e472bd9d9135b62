#ifndef OCTM_STANDARD_H
#define OCTM_STANDARD_H

#include "master.h"

/* Makes a standard heap on first use. Returns NULL only if there is no memory for it. It needs the
 * lock. */
struct heap *octm_heap(enum heap_name name);

#endif
