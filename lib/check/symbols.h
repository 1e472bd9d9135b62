/* Names for code addresses, from binutils' addr2line. Nothing here allocates. */
#ifndef OCT_CHECK_SYMBOLS_H
#define OCT_CHECK_SYMBOLS_H

#include <stdint.h>

/* Describes the call that returns to `return_address`: a line for its function, after one for
 * each function inlined there. The text lasts until the next call. For one thread at a time. */
const char *oct_symbols_describe(uintptr_t return_address);

/* Ends the helper processes. */
void oct_symbols_close(void);

#endif
