/* Between integers and Pascal strings. */
#ifndef __NUMBERFORMATTING__
#define __NUMBERFORMATTING__

#include <MacTypes.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifndef NumToString
void NumToString(long number, StringPtr string);
#endif
#ifndef StringToNum
void StringToNum(ConstStr255Param string, long *number);
#endif

#ifdef __cplusplus
}
#endif

#endif
