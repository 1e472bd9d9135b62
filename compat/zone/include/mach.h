/* The spelling of early NeXTSTEP. */
#include <mach/mach.h>
