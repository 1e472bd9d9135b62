/* What old code asks about its compiler and runtime, answered as Universal Interfaces 3.4.1 did for
 * a classic application. A program may set any of these first. */
#ifndef __CONDITIONALMACROS__
#define __CONDITIONALMACROS__

/* Apple's own headers go by the TARGET_ switches, so there they keep the host's values. */
#ifdef __APPLE__
#include <TargetConditionals.h>
#endif

/* The interfaces. Old routine names are declared whatever the switch says. */
#ifndef UNIVERSAL_INTERFACES_VERSION
#define UNIVERSAL_INTERFACES_VERSION 0x0341
#endif
#ifndef OLDROUTINENAMES
#define OLDROUTINENAMES 0
#endif
#ifndef OLDROUTINELOCATIONS
#define OLDROUTINELOCATIONS 0
#endif
#ifndef TARGET_OS_MAC
#define TARGET_OS_MAC 1
#endif
#ifndef TARGET_OS_WIN32
#define TARGET_OS_WIN32 0
#endif
#ifndef TARGET_OS_UNIX
#define TARGET_OS_UNIX 0
#endif
#ifndef TARGET_CARBON
#define TARGET_CARBON 0
#endif
#ifndef TARGET_API_MAC_CARBON
#define TARGET_API_MAC_CARBON TARGET_CARBON
#endif
#ifndef TARGET_API_MAC_OSX
#define TARGET_API_MAC_OSX 0
#endif
#ifndef TARGET_API_MAC_OS8
#define TARGET_API_MAC_OS8 (!TARGET_API_MAC_CARBON && !TARGET_API_MAC_OSX)
#endif
#ifndef CALL_NOT_IN_CARBON
#define CALL_NOT_IN_CARBON TARGET_API_MAC_OS8
#endif
#ifndef OPAQUE_TOOLBOX_STRUCTS
#define OPAQUE_TOOLBOX_STRUCTS 0
#endif
#ifndef OPAQUE_UPP_TYPES
#define OPAQUE_UPP_TYPES 0
#endif
#ifndef ACCESSOR_CALLS_ARE_FUNCTIONS
#define ACCESSOR_CALLS_ARE_FUNCTIONS 0
#endif

/* No processor is claimed: code that is written for one expects its traps or its runtime. */
#ifndef TARGET_CPU_68K
#define TARGET_CPU_68K 0
#endif
#ifndef TARGET_CPU_PPC
#define TARGET_CPU_PPC 0
#endif
#ifndef TARGET_CPU_X86
#define TARGET_CPU_X86 0
#endif
#ifndef TARGET_RT_MAC_CFM
#define TARGET_RT_MAC_CFM 0
#endif
#ifndef TARGET_RT_MAC_MACHO
#define TARGET_RT_MAC_MACHO 0
#endif
#ifndef TARGET_RT_MAC_68881
#define TARGET_RT_MAC_68881 0
#endif
#ifndef GENERATING68K
#define GENERATING68K 0
#endif
#ifndef GENERATING68881
#define GENERATING68881 0
#endif
#ifndef GENERATINGPOWERPC
#define GENERATINGPOWERPC 0
#endif
#ifndef GENERATINGCFM
#define GENERATINGCFM 0
#endif
#ifndef TARGET_RT_BIG_ENDIAN
#if defined __BYTE_ORDER__ && __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
#define TARGET_RT_BIG_ENDIAN 1
#else
#define TARGET_RT_BIG_ENDIAN 0
#endif
#endif
#ifndef TARGET_RT_LITTLE_ENDIAN
#define TARGET_RT_LITTLE_ENDIAN (!TARGET_RT_BIG_ENDIAN)
#endif

/* The compiler. Given these, old headers pack their records with #pragma pack(push, 2). */
#ifndef PRAGMA_STRUCT_ALIGN
#define PRAGMA_STRUCT_ALIGN 0
#endif
#ifndef PRAGMA_ALIGN_SUPPORTED
#define PRAGMA_ALIGN_SUPPORTED 0
#endif
#ifndef PRAGMA_STRUCT_PACKPUSH
#define PRAGMA_STRUCT_PACKPUSH 1
#endif
#ifndef PRAGMA_STRUCT_PACK
#define PRAGMA_STRUCT_PACK 1
#endif
#ifndef PRAGMA_IMPORT
#define PRAGMA_IMPORT 0
#endif
#ifndef PRAGMA_ONCE
#define PRAGMA_ONCE 0
#endif
#ifndef PRAGMA_ENUM_PACK
#define PRAGMA_ENUM_PACK 0
#endif
#ifndef PRAGMA_ENUM_ALWAYSINT
#define PRAGMA_ENUM_ALWAYSINT 0
#endif
#ifndef PRAGMA_ENUM_OPTIONS
#define PRAGMA_ENUM_OPTIONS 0
#endif
#ifndef FUNCTION_PASCAL
#define FUNCTION_PASCAL 0
#endif
#ifndef FUNCTION_DECLSPEC
#define FUNCTION_DECLSPEC 0
#endif
#ifndef FUNCTION_WIN32CC
#define FUNCTION_WIN32CC 0
#endif
#ifndef TYPE_LONGLONG
#define TYPE_LONGLONG 1
#endif
#ifndef FOUR_CHAR_CODE
#define FOUR_CHAR_CODE(code) (code)
#endif
/* <windows.h> makes it __stdcall, which no Mac callback means. */
#ifdef _WIN32
#undef pascal
#endif
#ifndef pascal
#define pascal
#endif

#endif
