/* A program that has macros and functions of its own under the Toolbox's names. */
#define HiWord(value)         77
#define EndianU16_BtoN(value) 78
#define fnfErr                (-43)
#define kNilOptions           0
#define smSystemScript        (-1)
#define c2pstr                own_c2pstr

#include <Carbon.h>

static int own_c2pstr(void)
{
    return 79;
}

UInt32 TickCount(void)
{
    return 80;
}

/* The library's own comparisons must not come here. */
short RelString(ConstStr255Param a, ConstStr255Param b, Boolean caseSens, Boolean diacSens)
{
    return (short)(a[0] + b[0] + caseSens + diacSens);
}

int main(void)
{
    const unsigned char *name = (const unsigned char *)"\1a";
    Delay(0, NULL);
    return HiWord(0) != 77 || EndianU16_BtoN(0) != 78 || c2pstr() != 79 || TickCount() != 80 ||
           RelString(name, name, 0, 0) != 2 || !EqualString(name, name, 0, 0) ||
           OpenResFile(name) != -1 || ResError() != fnfErr;
}
