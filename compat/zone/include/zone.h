/* The spelling of early NeXTSTEP. */
#include <objc/zone.h>
