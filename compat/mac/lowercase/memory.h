/* The Mac ignored the case of file names. This also stands in for libc's <memory.h>, which it
 * hides. */
#include <Memory.h>
#include <string.h>
