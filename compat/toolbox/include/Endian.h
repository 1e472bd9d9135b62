/* Byte order: B is big-endian, L little-endian and N native. Each macro reads its argument once. */
#ifndef __ENDIAN__
#define __ENDIAN__

#include <MacTypes.h>

#ifdef __GNUC__
#define OCT_SWAP16 __builtin_bswap16
#define OCT_SWAP32 __builtin_bswap32
#define OCT_SWAP64 __builtin_bswap64
#else
#include <stdlib.h>
#define OCT_SWAP16        _byteswap_ushort
#define OCT_SWAP32(value) ((UInt32)_byteswap_ulong(value))
#define OCT_SWAP64        _byteswap_uint64
#endif

#ifndef Endian16_Swap
#define Endian16_Swap(value) OCT_SWAP16((UInt16)(value))
#endif
#ifndef Endian32_Swap
#define Endian32_Swap(value) OCT_SWAP32((UInt32)(value))
#endif
#ifndef Endian64_Swap
#define Endian64_Swap(value) ((UInt64)OCT_SWAP64((UInt64)(value)))
#endif

#if TARGET_RT_BIG_ENDIAN
#define OCT_ENDIAN_BIG(bits, value)    (value)
#define OCT_ENDIAN_LITTLE(bits, value) OCT_SWAP##bits((UInt##bits)(value))
#else
#define OCT_ENDIAN_BIG(bits, value)    OCT_SWAP##bits((UInt##bits)(value))
#define OCT_ENDIAN_LITTLE(bits, value) (value)
#endif

#ifndef EndianS16_BtoN
#define EndianS16_BtoN(value) ((SInt16)OCT_ENDIAN_BIG(16, value))
#endif
#ifndef EndianS16_NtoB
#define EndianS16_NtoB(value) ((SInt16)OCT_ENDIAN_BIG(16, value))
#endif
#ifndef EndianS16_LtoN
#define EndianS16_LtoN(value) ((SInt16)OCT_ENDIAN_LITTLE(16, value))
#endif
#ifndef EndianS16_NtoL
#define EndianS16_NtoL(value) ((SInt16)OCT_ENDIAN_LITTLE(16, value))
#endif
#ifndef EndianS16_BtoL
#define EndianS16_BtoL(value) ((SInt16)OCT_SWAP16((UInt16)(value)))
#endif
#ifndef EndianS16_LtoB
#define EndianS16_LtoB(value) ((SInt16)OCT_SWAP16((UInt16)(value)))
#endif

#ifndef EndianU16_BtoN
#define EndianU16_BtoN(value) ((UInt16)OCT_ENDIAN_BIG(16, value))
#endif
#ifndef EndianU16_NtoB
#define EndianU16_NtoB(value) ((UInt16)OCT_ENDIAN_BIG(16, value))
#endif
#ifndef EndianU16_LtoN
#define EndianU16_LtoN(value) ((UInt16)OCT_ENDIAN_LITTLE(16, value))
#endif
#ifndef EndianU16_NtoL
#define EndianU16_NtoL(value) ((UInt16)OCT_ENDIAN_LITTLE(16, value))
#endif
#ifndef EndianU16_BtoL
#define EndianU16_BtoL(value) ((UInt16)OCT_SWAP16((UInt16)(value)))
#endif
#ifndef EndianU16_LtoB
#define EndianU16_LtoB(value) ((UInt16)OCT_SWAP16((UInt16)(value)))
#endif

#ifndef EndianS32_BtoN
#define EndianS32_BtoN(value) ((SInt32)OCT_ENDIAN_BIG(32, value))
#endif
#ifndef EndianS32_NtoB
#define EndianS32_NtoB(value) ((SInt32)OCT_ENDIAN_BIG(32, value))
#endif
#ifndef EndianS32_LtoN
#define EndianS32_LtoN(value) ((SInt32)OCT_ENDIAN_LITTLE(32, value))
#endif
#ifndef EndianS32_NtoL
#define EndianS32_NtoL(value) ((SInt32)OCT_ENDIAN_LITTLE(32, value))
#endif
#ifndef EndianS32_BtoL
#define EndianS32_BtoL(value) ((SInt32)OCT_SWAP32((UInt32)(value)))
#endif
#ifndef EndianS32_LtoB
#define EndianS32_LtoB(value) ((SInt32)OCT_SWAP32((UInt32)(value)))
#endif

#ifndef EndianU32_BtoN
#define EndianU32_BtoN(value) ((UInt32)OCT_ENDIAN_BIG(32, value))
#endif
#ifndef EndianU32_NtoB
#define EndianU32_NtoB(value) ((UInt32)OCT_ENDIAN_BIG(32, value))
#endif
#ifndef EndianU32_LtoN
#define EndianU32_LtoN(value) ((UInt32)OCT_ENDIAN_LITTLE(32, value))
#endif
#ifndef EndianU32_NtoL
#define EndianU32_NtoL(value) ((UInt32)OCT_ENDIAN_LITTLE(32, value))
#endif
#ifndef EndianU32_BtoL
#define EndianU32_BtoL(value) ((UInt32)OCT_SWAP32((UInt32)(value)))
#endif
#ifndef EndianU32_LtoB
#define EndianU32_LtoB(value) ((UInt32)OCT_SWAP32((UInt32)(value)))
#endif

#ifndef EndianS64_BtoN
#define EndianS64_BtoN(value) ((SInt64)OCT_ENDIAN_BIG(64, value))
#endif
#ifndef EndianS64_NtoB
#define EndianS64_NtoB(value) ((SInt64)OCT_ENDIAN_BIG(64, value))
#endif
#ifndef EndianS64_LtoN
#define EndianS64_LtoN(value) ((SInt64)OCT_ENDIAN_LITTLE(64, value))
#endif
#ifndef EndianS64_NtoL
#define EndianS64_NtoL(value) ((SInt64)OCT_ENDIAN_LITTLE(64, value))
#endif
#ifndef EndianS64_BtoL
#define EndianS64_BtoL(value) ((SInt64)OCT_SWAP64((UInt64)(value)))
#endif
#ifndef EndianS64_LtoB
#define EndianS64_LtoB(value) ((SInt64)OCT_SWAP64((UInt64)(value)))
#endif

#ifndef EndianU64_BtoN
#define EndianU64_BtoN(value) ((UInt64)OCT_ENDIAN_BIG(64, value))
#endif
#ifndef EndianU64_NtoB
#define EndianU64_NtoB(value) ((UInt64)OCT_ENDIAN_BIG(64, value))
#endif
#ifndef EndianU64_LtoN
#define EndianU64_LtoN(value) ((UInt64)OCT_ENDIAN_LITTLE(64, value))
#endif
#ifndef EndianU64_NtoL
#define EndianU64_NtoL(value) ((UInt64)OCT_ENDIAN_LITTLE(64, value))
#endif
#ifndef EndianU64_BtoL
#define EndianU64_BtoL(value) ((UInt64)OCT_SWAP64((UInt64)(value)))
#endif
#ifndef EndianU64_LtoB
#define EndianU64_LtoB(value) ((UInt64)OCT_SWAP64((UInt64)(value)))
#endif

/* On a disk that ignores case, this file hides libc's <endian.h>. */
#ifdef __GNUC__
#if __has_include_next(<Endian.h>)
#include_next <Endian.h>
#endif
#endif

#endif
