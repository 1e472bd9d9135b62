/* Pascal strings and numbers. */
#include "roman.h"

#include <stdio.h>

CALL void NumToString(long number, StringPtr string)
{
    char digits[24];
    set_string(string, digits, (size_t)snprintf(digits, sizeof digits, "%ld", number));
}

/* As on the Mac, any character counts as a digit by its low four bits, and the number has 32 bits.
 */
CALL void StringToNum(ConstStr255Param string, long *number)
{
    size_t length = length_of(string);
    bool is_negative = length > 0 && string[1] == '-';
    bool has_sign = is_negative || (length > 0 && string[1] == '+');
    uint32_t value = 0;
    for (size_t i = has_sign ? 2 : 1; i <= length; i++)
        value = 10 * value + (string[i] & 15U);
    *number = (int32_t)(is_negative ? 0 - value : value);
}

/* An accented letter sorts just after its plain one. */
static int rank_of(uint8_t character, bool minds_case, bool minds_accents)
{
    if (!minds_accents)
        character = octt_base_letter(character);
    uint8_t base = octt_base_letter(character);
    return minds_case ? base << 8 | character : octt_upper(base) << 8 | octt_upper(character);
}

static short sign_of(int difference)
{
    return (short)((difference > 0) - (difference < 0));
}

static short compare(ConstStringPtr a, ConstStringPtr b, bool minds_case, bool minds_accents)
{
    for (size_t i = 1; i <= length_of(a) && i <= length_of(b); i++) {
        int difference =
            rank_of(a[i], minds_case, minds_accents) - rank_of(b[i], minds_case, minds_accents);
        if (difference != 0)
            return sign_of(difference);
    }
    return sign_of((int)length_of(a) - (int)length_of(b));
}

CALL Boolean EqualString(ConstStr255Param a, ConstStr255Param b, Boolean caseSens, Boolean diacSens)
{
    return length_of(a) == length_of(b) && compare(a, b, caseSens, diacSens) == 0;
}

CALL short RelString(ConstStr255Param a, ConstStr255Param b, Boolean caseSens, Boolean diacSens)
{
    return compare(a, b, caseSens, diacSens);
}

static StringPtr to_pascal(void *target, const char *source)
{
    set_string(target, source, strnlen(source, 255));
    return target;
}

static char *to_c(void *target, ConstStringPtr source)
{
    size_t length = source[0];
    char *text = memmove(target, source + 1, length);
    text[length] = '\0';
    return text;
}

CALL StringPtr c2pstr(char *string)
{
    return string ? to_pascal(string, string) : NULL;
}

CALL StringPtr C2PStr(char *string)
{
    return string ? to_pascal(string, string) : NULL;
}

CALL StringPtr CtoPstr(char *string)
{
    return string ? to_pascal(string, string) : NULL;
}

CALL char *p2cstr(StringPtr string)
{
    return string ? to_c(string, string) : NULL;
}

CALL char *P2CStr(StringPtr string)
{
    return string ? to_c(string, string) : NULL;
}

CALL char *PtoCstr(StringPtr string)
{
    return string ? to_c(string, string) : NULL;
}

CALL void c2pstrcpy(StringPtr target, const char *source)
{
    to_pascal(target, source);
}

CALL void CopyCStringToPascal(const char *source, StringPtr target)
{
    to_pascal(target, source);
}

CALL void p2cstrcpy(char *target, ConstStr255Param source)
{
    to_c(target, source);
}

CALL void CopyPascalStringToC(ConstStr255Param source, char *target)
{
    to_c(target, source);
}

/* The source is copied first, as it may lie in a block that is about to move. */
CALL StringHandle NewString(ConstStr255Param string)
{
    Str255 copy;
    Handle handle;
    copy_string(copy, string);
    PtrToHand(copy, &handle, copy[0] + 1);
    return (StringHandle)handle;
}

CALL void SetString(StringHandle handle, ConstStr255Param string)
{
    Str255 copy;
    copy_string(copy, string);
    PtrToXHand(copy, (Handle)handle, copy[0] + 1);
}

CALL StringPtr PLstrcpy(StringPtr target, ConstStr255Param source)
{
    copy_string(target, source);
    return target;
}

CALL StringPtr PLstrcat(StringPtr target, ConstStr255Param source)
{
    size_t count = at_most(source[0], 255U - target[0]);
    memmove(target + 1 + target[0], source + 1, count);
    target[0] = (uint8_t)(target[0] + count);
    return target;
}

CALL short PLstrcmp(ConstStr255Param a, ConstStr255Param b)
{
    int difference = memcmp(a + 1, b + 1, at_most(a[0], b[0]));
    return sign_of(difference ? difference : a[0] - b[0]);
}

CALL short PLstrlen(ConstStr255Param string)
{
    return (short)length_of(string);
}
