/* The spelling of 1994. */
#include <Foundation/NSZone.h>
