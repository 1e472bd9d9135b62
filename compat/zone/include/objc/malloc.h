/* The spelling of early Mac OS X. */
#include <malloc/malloc.h>
