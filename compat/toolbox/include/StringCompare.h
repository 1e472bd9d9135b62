/* Comparing Pascal strings in MacRoman. */
#ifndef __STRINGCOMPARE__
#define __STRINGCOMPARE__

#include <Script.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifndef EqualString
Boolean EqualString(ConstStr255Param a, ConstStr255Param b, Boolean caseSens, Boolean diacSens);
#endif
#ifndef RelString
short RelString(ConstStr255Param a, ConstStr255Param b, Boolean caseSens, Boolean diacSens);
#endif

#ifdef __cplusplus
}
#endif

#endif
