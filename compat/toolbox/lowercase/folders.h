/* The Mac ignored the case of file names. */
#include <Folders.h>
