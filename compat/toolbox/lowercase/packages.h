/* The Mac ignored the case of file names. */
#include <Packages.h>
