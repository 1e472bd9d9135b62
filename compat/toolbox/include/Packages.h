/* Where older code looks for NumToString and StringToNum. */
#ifndef __PACKAGES__
#define __PACKAGES__

#include <NumberFormatting.h>

#endif
