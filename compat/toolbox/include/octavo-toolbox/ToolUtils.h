/* What octavo-toolbox adds to <ToolUtils.h>: words and bits. */
#ifndef OCTAVO_TOOLBOX_TOOLUTILS_H
#define OCTAVO_TOOLBOX_TOOLUTILS_H

#include <MacTypes.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifndef HiWord
#define HiWord(value) ((short)((unsigned long)(value) >> 16))
#endif
#ifndef LoWord
#define LoWord(value) ((short)(unsigned long)(value))
#endif

/* Bit 0 is the highest of the first byte. */
#ifndef BitTst
Boolean BitTst(const void *bytes, long bit);
#endif
#ifndef BitSet
void BitSet(void *bytes, long bit);
#endif
#ifndef BitClr
void BitClr(void *bytes, long bit);
#endif

#ifndef BitAnd
long BitAnd(long a, long b);
#endif
#ifndef BitOr
long BitOr(long a, long b);
#endif
#ifndef BitXor
long BitXor(long a, long b);
#endif
#ifndef BitNot
long BitNot(long value);
#endif
#ifndef BitShift
long BitShift(long value, short count);
#endif

#ifdef __cplusplus
}
#endif

#endif
