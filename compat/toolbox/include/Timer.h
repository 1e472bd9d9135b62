/* The microsecond clock. */
#ifndef __TIMER__
#define __TIMER__

#include <MacTypes.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifndef Microseconds
void Microseconds(UnsignedWide *count);
#endif

#ifdef __cplusplus
}
#endif

#endif
