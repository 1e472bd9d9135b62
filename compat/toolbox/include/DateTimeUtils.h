/* The date, in local seconds since 1904. */
#ifndef __DATETIMEUTILS__
#define __DATETIMEUTILS__

#include <MacTypes.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifndef GetDateTime
void GetDateTime(unsigned long *seconds);
#endif

#ifdef __cplusplus
}
#endif

#endif
