/* MPW's string.h for Pascal strings. */
#ifndef __PLSTRINGFUNCS__
#define __PLSTRINGFUNCS__

#include <MacTypes.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifndef PLstrcpy
StringPtr PLstrcpy(StringPtr target, ConstStr255Param source);
#endif
#ifndef PLstrcat
StringPtr PLstrcat(StringPtr target, ConstStr255Param source);
#endif
#ifndef PLstrcmp
short PLstrcmp(ConstStr255Param a, ConstStr255Param b);
#endif
#ifndef PLstrlen
short PLstrlen(ConstStr255Param string);
#endif

#ifdef __cplusplus
}
#endif

#endif
