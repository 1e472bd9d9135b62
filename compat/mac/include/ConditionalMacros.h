/* What old code asks about its compiler and runtime. A program may set any of these first. */
#ifndef __CONDITIONALMACROS__
#define __CONDITIONALMACROS__

#ifndef UNIVERSAL_INTERFACES_VERSION
#define UNIVERSAL_INTERFACES_VERSION 0x0341
#endif
#ifndef OLDROUTINENAMES
#define OLDROUTINENAMES 1
#endif
#ifndef CALL_NOT_IN_CARBON
#define CALL_NOT_IN_CARBON 1
#endif
#ifndef TARGET_RT_MAC_CFM
#define TARGET_RT_MAC_CFM 0
#endif
#ifndef GENERATINGCFM
#define GENERATINGCFM 0
#endif
#ifndef PRAGMA_ALIGN_SUPPORTED
#define PRAGMA_ALIGN_SUPPORTED 0
#endif
#ifndef TARGET_RT_BIG_ENDIAN
#define TARGET_RT_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)
#endif
#ifndef TARGET_RT_LITTLE_ENDIAN
#define TARGET_RT_LITTLE_ENDIAN (!TARGET_RT_BIG_ENDIAN)
#endif
#ifndef FOUR_CHAR_CODE
#define FOUR_CHAR_CODE(code) (code)
#endif
#ifndef pascal
#define pascal
#endif

#endif
