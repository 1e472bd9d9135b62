/* The Mac ignored the case of file names. */
#include <Events.h>
