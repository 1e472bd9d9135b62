/* Bits. */
#include "toolbox.h"

/* A negative number reaches back before the first byte. */
static long byte_of(long bit)
{
    return (bit - (bit & 7)) / 8;
}

static uint8_t mask_of(long bit)
{
    return (uint8_t)(0x80 >> (bit & 7));
}

CALL Boolean BitTst(const void *bytes, long bit)
{
    return (((const uint8_t *)bytes)[byte_of(bit)] & mask_of(bit)) != 0;
}

CALL void BitSet(void *bytes, long bit)
{
    ((uint8_t *)bytes)[byte_of(bit)] |= mask_of(bit);
}

CALL void BitClr(void *bytes, long bit)
{
    ((uint8_t *)bytes)[byte_of(bit)] &= (uint8_t)~mask_of(bit);
}

CALL long BitAnd(long a, long b)
{
    return a & b;
}

CALL long BitOr(long a, long b)
{
    return a | b;
}

CALL long BitXor(long a, long b)
{
    return a ^ b;
}

CALL long BitNot(long value)
{
    return ~value;
}

/* As the 68000 did it: on 32 bits, with the count modulo 64. */
CALL long BitShift(long value, short count)
{
    uint64_t bits = (uint32_t)value;
    return (int32_t)(uint32_t)(count < 0 ? bits >> (-count & 63) : bits << (count & 63));
}
