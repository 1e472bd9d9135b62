/* Strings, numbers, bits, byte order, time and queues. */
#include "helpers.h"

#include <stdlib.h>
#include <time.h>

static long number_of(const char *text)
{
    long number;
    StringToNum(P(text), &number);
    return number;
}

static void numbers_convert_as_on_the_mac(void)
{
    Str255 string;
    NumToString(-2147483647 - 1, string);
    CHECK(is_string(string, "-2147483648"));
    NumToString(0, string);
    CHECK(is_string(string, "0"));
    CHECK(number_of("") == 0 && number_of("-") == 0 && number_of("+12") == 12 &&
          number_of("-12") == -12);
    CHECK(number_of("1A:") == 120 && number_of("4294967297") == 1 && number_of("4294967295") == -1);
}

static void strings_compare_in_mac_roman(void)
{
    CHECK(EqualString(P("\x8E\xCF"), P("\x83\xCE"), false, true) &&
          !EqualString(P("a"), P("A"), true, false));
    CHECK(EqualString(P("\x8E"), P("e"), true, false) &&
          !EqualString(P("\x8E"), P("e"), false, true));
    CHECK(EqualString(P("\x87"), P("A"), false, false) &&
          !EqualString(P("\xAD"), P("="), false, false));
    CHECK(RelString(P("ab"), P("ABC"), false, true) == -1 &&
          RelString(P("b"), P("A"), false, true) == 1);
    CHECK(RelString(P("\x8E"), P("f"), true, true) == -1 &&
          RelString(P("\x8E"), P("e"), true, true) == 1);
    CHECK(PLstrcmp(P("a"), P("B")) > 0 && PLstrcmp(P("a"), P("ab")) < 0 &&
          PLstrcmp(P("a"), P("a")) == 0);
}

static void strings_convert_and_are_cut_at_255(void)
{
    char text[300] = "abc";
    StringPtr string = (StringPtr)text;
    CHECK(c2pstr(text) == string && is_string(string, "abc") && p2cstr(string) == text);
    CHECK(strcmp(PtoCstr(CtoPstr(P2CStr(C2PStr(text)))), "abc") == 0);
    c2pstrcpy(string, text);
    CopyPascalStringToC(string, text);
    CopyCStringToPascal(text, string);
    CHECK(is_string(PLstrcat(string, string), "abcabc"));
    p2cstrcpy(text, string);
    CHECK(strcmp(text, "abcabc") == 0);

    memset(text, 'x', 299);
    CHECK_EQUAL(PLstrlen(c2pstr(text)), 255);
    Str255 copy;
    CHECK(PLstrlen(PLstrcat(PLstrcpy(copy, P("ab")), string)) == 255 && copy[255] == 'x');
}

static void string_handles_fit_their_strings(void)
{
    set_option("mac_scramble", "1");
    StringHandle handle = NewString(P("abc")), copy = NewString(*handle);
    CHECK(GetHandleSize((Handle)copy) == 4 && is_string(*copy, "abc"));
    SetString(handle, P("longer"));
    SetString(copy, *handle);
    CHECK(GetHandleSize((Handle)copy) == 7 && is_string(*copy, "longer"));
}

static void bits_count_from_the_left(void)
{
    uint8_t bytes[3] = {0};
    BitSet(bytes + 1, 0);
    BitSet(bytes + 1, 15);
    BitSet(bytes + 1, -1);
    CHECK(bytes[0] == 1 && bytes[1] == 0x80 && bytes[2] == 1 && BitTst(bytes, 8) == 1);
    BitClr(bytes, 8);
    CHECK(!BitTst(bytes, 8) && HiWord(0xFFFE0003) == -2 && LoWord(0x1FFFF) == -1);
    CHECK(BitAnd(6, 3) == 2 && BitOr(6, 3) == 7 && BitXor(6, 3) == 5 && BitNot(0) == -1);
    CHECK(BitShift(-1, -28) == 15 && BitShift(1, 31) == INT32_MIN && BitShift(1, 32) == 0);
    CHECK_EQUAL(BitShift(1, 65), 2);
}

static void byte_order_is_the_hosts(void)
{
    const union {
        uint8_t bytes[8];
        UInt16 u16;
        SInt16 s16;
        UInt32 u32;
        UInt64 u64;
        NumVersion version;
    } stored = {{0xFF, 2, 3, 4, 5, 6, 7, 8}};
    CHECK(EndianU16_BtoN(stored.u16) == 0xFF02 && EndianS16_BtoN(stored.s16) == -254);
    CHECK(EndianU32_BtoN(stored.u32) == 0xFF020304 && EndianU32_LtoN(stored.u32) == 0x040302FF);
    CHECK(EndianU64_NtoB(0xFF02030405060708) == stored.u64 && EndianS32_BtoL(0x80) == INT32_MIN);
    CHECK(Endian16_Swap(0x0102) == 0x0201 && Endian64_Swap(1) == UINT64_C(1) << 56);
    CHECK_EQUAL(stored.version.majorRev, stored.u32 >> 24);
}

static void clocks_agree(void)
{
    UnsignedWide start, end;
    unsigned long ticks;
    UInt32 first = TickCount();
    Microseconds(&start);
    Delay(3, &ticks);
    Microseconds(&end);
    CHECK(end.lo - start.lo >= 50000 && (UInt32)ticks - first >= 3 &&
          TickCount() - (UInt32)ticks < 6000);
    Delay((unsigned long)-1, NULL);
}

static void the_date_is_local(void)
{
    unsigned long utc, east, before = (unsigned long)time(NULL) + 2082844800;
    GetDateTime(&utc);
    CHECK_AT_MOST((utc - before + 15 * 3600) % 900, 100);
    CHECK_AT_MOST(utc - before + 15 * 3600, 30 * 3600);
    if (OCT_OS_WINDOWS || OCT_OS_WASM)
        return; /* TZ does not choose their time zone */
    setenv("TZ", "UTC0", 1);
    GetDateTime(&utc);
    setenv("TZ", "EAST-2", 1);
    GetDateTime(&east);
    CHECK(utc - before < 100 && east - utc - 7200 < 100);
}

static void queues_keep_their_order(void)
{
    QHdr queue = {0};
    QElem elements[3];
    for (size_t i = 0; i < 3; i++)
        Enqueue(&elements[i], &queue);
    CHECK(Dequeue(&elements[2], &queue) == noErr && queue.qTail == &elements[1]);
    CHECK(Dequeue(&elements[2], &queue) == qErr && Dequeue(&elements[0], &queue) == noErr);
    CHECK(queue.qHead == &elements[1] && !elements[1].qLink);
    CHECK(Dequeue(&elements[1], &queue) == noErr && !queue.qHead && !queue.qTail);
}

static void gestalt_knows_of_files_and_of_memory(void)
{
    long answer;
    CHECK(Gestalt(CODE("fs  "), &answer) == noErr && answer & 1 << gestaltHasFSSpecCalls);
    CHECK(Gestalt(CODE("fold"), &answer) == noErr && answer & 1 << gestaltFindFolderPresent);
    CHECK(Gestalt(gestaltOSAttr, &answer) == noErr && answer & 1 << gestaltTempMemSupport);
    CHECK_EQUAL(Gestalt(CODE("qd  "), &answer), gestaltUndefSelectorErr);
}

int main(void)
{
    RUN(numbers_convert_as_on_the_mac);
    RUN(strings_compare_in_mac_roman);
    RUN(strings_convert_and_are_cut_at_255);
    RUN(string_handles_fit_their_strings);
    RUN(bits_count_from_the_left);
    RUN(byte_order_is_the_hosts);
    RUN(clocks_agree);
    RUN(the_date_is_local);
    RUN(queues_keep_their_order);
    RUN(gestalt_knows_of_files_and_of_memory);
    return 0;
}
