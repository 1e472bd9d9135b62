/* The Mac's base types. The numbered ones keep their widths on every machine; Size is a long. */
#ifndef __MACTYPES__
#define __MACTYPES__

#include "ConditionalMacros.h"

#include <stddef.h>

#ifndef nil
#define nil NULL
#endif
#ifndef TRUE
#define TRUE 1
#endif
#ifndef FALSE
#define FALSE 0
#endif

/* These are keywords in C++ and from C23 on, and macros after <stdbool.h>. */
#if !defined __cplusplus && !defined true && !defined false &&                                     \
    !(defined __STDC_VERSION__ &&                                                                  \
      (__STDC_VERSION__ >= 202311L ||                                                              \
       (__STDC_VERSION__ > 201710L &&                                                              \
        ((defined __GNUC__ && __GNUC__ >= 13) || (defined __clang__ && __clang_major__ >= 15)))))
enum {
    false,
    true
};
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef unsigned char UInt8;
typedef signed char SInt8;
typedef unsigned short UInt16;
typedef short SInt16;
typedef unsigned int UInt32;
typedef int SInt32;
#ifdef __GNUC__
__extension__ typedef unsigned long long UInt64;
__extension__ typedef long long SInt64;
#else
typedef unsigned long long UInt64;
typedef long long SInt64;
#endif
typedef float Float32;
typedef double Float64;

typedef UInt8 Byte, *BytePtr;
typedef SInt8 SignedByte;
typedef unsigned char Boolean;

/* Both overlay a 64-bit integer. */
#if TARGET_RT_BIG_ENDIAN
typedef struct wide {
    SInt32 hi;
    UInt32 lo;
} wide;
typedef struct UnsignedWide {
    UInt32 hi, lo;
} UnsignedWide;
#else
typedef struct wide {
    UInt32 lo;
    SInt32 hi;
} wide;
typedef struct UnsignedWide {
    UInt32 lo, hi;
} UnsignedWide;
#endif
typedef wide *WidePtr;
typedef UnsignedWide *UnsignedWidePtr;

typedef SInt32 Fixed, *FixedPtr;
typedef SInt32 Fract, *FractPtr;
typedef UInt32 UnsignedFixed;
typedef short ShortFixed;

typedef char *Ptr;
typedef Ptr *Handle;
typedef long Size;
typedef unsigned long ByteCount, ByteOffset, ItemCount;
/* A refCon that can hold any pointer, as in Apple's later headers. A long cannot on Win64. */
#if defined __LP64__ || defined _WIN64
typedef void *SRefCon, *URefCon;
#else
typedef SInt32 SRefCon;
typedef UInt32 URefCon;
#endif
typedef void *PRefCon;
typedef void *LogicalAddress;
typedef const void *ConstLogicalAddress;

typedef SInt16 OSErr;
typedef SInt32 OSStatus;
enum {
    noErr = 0
};

typedef UInt32 OptionBits;
typedef SInt32 Duration;
typedef UInt32 FourCharCode;
typedef FourCharCode OSType, *OSTypePtr;
typedef FourCharCode ResType, *ResTypePtr;
typedef SInt16 ScriptCode, LangCode, RegionCode;
typedef UInt16 UniChar;
typedef unsigned char Style;

/* Old code casts any function to a ProcPtr, so it can have no prototype. */
#if (defined __GNUC__ || defined __clang__) && !defined __cplusplus
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wstrict-prototypes"
typedef long (*ProcPtr)();
#pragma GCC diagnostic pop
#else
typedef long (*ProcPtr)();
#endif
typedef ProcPtr UniversalProcPtr, *ProcHandle;

/* Pascal strings: a length byte, then the characters. */
typedef unsigned char Str15[16], Str27[28], Str31[32], Str32[33], Str63[64], Str255[256];
typedef Str63 StrFileName;
typedef unsigned char *StringPtr, **StringHandle;
typedef const unsigned char *ConstStringPtr, *ConstStr15Param, *ConstStr27Param, *ConstStr31Param,
    *ConstStr32Param, *ConstStr63Param, *ConstStr255Param;
#define StrLength(string) (*(unsigned char *)(string))

typedef struct Point {
    short v, h;
} Point, *PointPtr;

typedef struct Rect {
    short top, left, bottom, right;
} Rect, *RectPtr;

/* Both write a line to standard error and return. A program's own versions win. */
void Debugger(void);
void DebugStr(ConstStr255Param message);

#ifdef __cplusplus
}
#endif

/* The rest, where the package octavo-toolbox is in use. */
#ifdef __has_include
#if __has_include(<octavo-toolbox/MacTypes.h>)
#include <octavo-toolbox/MacTypes.h>
#endif
#endif

#endif
