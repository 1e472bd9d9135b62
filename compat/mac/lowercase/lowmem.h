/* The Mac ignored the case of file names. */
#include <LowMem.h>
