/* The framework spelling of <Carbon.h>. */
#include "../Carbon.h"
