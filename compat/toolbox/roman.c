/* MacRoman: case, accents, and file names as the host spells them. */
#include "roman.h"

#include "index.h"

#include <stdio.h>

/* The characters from 0x80 on: each one's code point, and its decomposition if it has one. */
static const struct character {
    uint16_t code;
    uint8_t base;
    uint16_t accent;
} high_half[128] = {
    {0x00C4, 'A', 0x308}, {0x00C5, 'A', 0x30A}, {0x00C7, 'C', 0x327}, {0x00C9, 'E', 0x301},
    {0x00D1, 'N', 0x303}, {0x00D6, 'O', 0x308}, {0x00DC, 'U', 0x308}, {0x00E1, 'a', 0x301},
    {0x00E0, 'a', 0x300}, {0x00E2, 'a', 0x302}, {0x00E4, 'a', 0x308}, {0x00E3, 'a', 0x303},
    {0x00E5, 'a', 0x30A}, {0x00E7, 'c', 0x327}, {0x00E9, 'e', 0x301}, {0x00E8, 'e', 0x300},
    {0x00EA, 'e', 0x302}, {0x00EB, 'e', 0x308}, {0x00ED, 'i', 0x301}, {0x00EC, 'i', 0x300},
    {0x00EE, 'i', 0x302}, {0x00EF, 'i', 0x308}, {0x00F1, 'n', 0x303}, {0x00F3, 'o', 0x301},
    {0x00F2, 'o', 0x300}, {0x00F4, 'o', 0x302}, {0x00F6, 'o', 0x308}, {0x00F5, 'o', 0x303},
    {0x00FA, 'u', 0x301}, {0x00F9, 'u', 0x300}, {0x00FB, 'u', 0x302}, {0x00FC, 'u', 0x308},
    {0x2020, 0, 0},       {0x00B0, 0, 0},       {0x00A2, 0, 0},       {0x00A3, 0, 0},
    {0x00A7, 0, 0},       {0x2022, 0, 0},       {0x00B6, 0, 0},       {0x00DF, 0, 0},
    {0x00AE, 0, 0},       {0x00A9, 0, 0},       {0x2122, 0, 0},       {0x00B4, 0, 0},
    {0x00A8, 0, 0},       {0x2260, '=', 0x338}, {0x00C6, 0, 0},       {0x00D8, 0, 0},
    {0x221E, 0, 0},       {0x00B1, 0, 0},       {0x2264, 0, 0},       {0x2265, 0, 0},
    {0x00A5, 0, 0},       {0x00B5, 0, 0},       {0x2202, 0, 0},       {0x2211, 0, 0},
    {0x220F, 0, 0},       {0x03C0, 0, 0},       {0x222B, 0, 0},       {0x00AA, 0, 0},
    {0x00BA, 0, 0},       {0x03A9, 0, 0},       {0x00E6, 0, 0},       {0x00F8, 0, 0},
    {0x00BF, 0, 0},       {0x00A1, 0, 0},       {0x00AC, 0, 0},       {0x221A, 0, 0},
    {0x0192, 0, 0},       {0x2248, 0, 0},       {0x2206, 0, 0},       {0x00AB, 0, 0},
    {0x00BB, 0, 0},       {0x2026, 0, 0},       {0x00A0, 0, 0},       {0x00C0, 'A', 0x300},
    {0x00C3, 'A', 0x303}, {0x00D5, 'O', 0x303}, {0x0152, 0, 0},       {0x0153, 0, 0},
    {0x2013, 0, 0},       {0x2014, 0, 0},       {0x201C, 0, 0},       {0x201D, 0, 0},
    {0x2018, 0, 0},       {0x2019, 0, 0},       {0x00F7, 0, 0},       {0x25CA, 0, 0},
    {0x00FF, 'y', 0x308}, {0x0178, 'Y', 0x308}, {0x2044, 0, 0},       {0x20AC, 0, 0},
    {0x2039, 0, 0},       {0x203A, 0, 0},       {0xFB01, 0, 0},       {0xFB02, 0, 0},
    {0x2021, 0, 0},       {0x00B7, 0, 0},       {0x201A, 0, 0},       {0x201E, 0, 0},
    {0x2030, 0, 0},       {0x00C2, 'A', 0x302}, {0x00CA, 'E', 0x302}, {0x00C1, 'A', 0x301},
    {0x00CB, 'E', 0x308}, {0x00C8, 'E', 0x300}, {0x00CD, 'I', 0x301}, {0x00CE, 'I', 0x302},
    {0x00CF, 'I', 0x308}, {0x00CC, 'I', 0x300}, {0x00D3, 'O', 0x301}, {0x00D4, 'O', 0x302},
    {0xF8FF, 0, 0},       {0x00D2, 'O', 0x300}, {0x00DA, 'U', 0x301}, {0x00DB, 'U', 0x302},
    {0x00D9, 'U', 0x300}, {0x0131, 0, 0},       {0x02C6, 0, 0},       {0x02DC, 0, 0},
    {0x00AF, 0, 0},       {0x02D8, 0, 0},       {0x02D9, 0, 0},       {0x02DA, 0, 0},
    {0x00B8, 0, 0},       {0x02DD, 0, 0},       {0x02DB, 0, 0},       {0x02C7, 0, 0},
};

static uint8_t ascii_upper(uint8_t character)
{
    return character >= 'a' && character <= 'z' ? (uint8_t)(character - 'a' + 'A') : character;
}

uint8_t octt_upper(uint8_t character)
{
    static const uint8_t capitals[256] = {
        [0x88] = 0xCB, [0x8A] = 0x80, [0x8B] = 0xCC, [0x8C] = 0x81, [0x8D] = 0x82,
        [0x8E] = 0x83, [0x96] = 0x84, [0x9A] = 0x85, [0x9B] = 0xCD, [0x9F] = 0x86,
        [0xBE] = 0xAE, [0xBF] = 0xAF, [0xCF] = 0xCE,
    };
    return capitals[character] ? capitals[character] : ascii_upper(character);
}

uint8_t octt_base_letter(uint8_t character)
{
    if (character == 0xAF || character == 0xBF) /* O with a stroke, which Unicode keeps whole */
        return character == 0xAF ? 'O' : 'o';
    uint8_t base = character < 0x80 ? 0 : high_half[character - 0x80].base;
    return base >= 'A' ? base : character;
}

/* A number that a letter shares with its other case alone. */
static unsigned caseless(uint8_t character)
{
    if (character < 0x80 || !high_half[character - 0x80].base)
        return octt_upper(character);
    const struct character *high = &high_half[character - 0x80];
    return (unsigned)high->accent << 8 | ascii_upper(high->base);
}

bool octt_is_same_name(ConstStringPtr a, ConstStringPtr b)
{
    if (a[0] != b[0])
        return false;
    for (size_t i = a[0]; i > 0; i--)
        if (caseless(a[i]) != caseless(b[i]))
            return false;
    return true;
}

static char *put_utf8(char *out, unsigned code)
{
    if (code >= 0x800) {
        *out++ = (char)(0xE0 | code >> 12);
        *out++ = (char)(0x80 | (code >> 6 & 0x3F));
    } else {
        *out++ = (char)(0xC0 | code >> 6);
    }
    *out++ = (char)(0x80 | (code & 0x3F));
    return out;
}

bool octt_host_name(ConstStringPtr name, char host[HOST_NAME_SIZE])
{
    if (name[0] == 0 || name[0] > MAX_NAME)
        return false;
    char *out = host;
    for (size_t i = 1; i <= name[0]; i++) {
        if (name[i] == '\0' || name[i] == ':')
            return false;
        if (name[i] >= 0x80)
            out = put_utf8(out, high_half[name[i] - 0x80].code);
        else
            *out++ = (char)(name[i] == '/' ? ':' : name[i]);
    }
    *out = '\0';
    return strcmp(host, ".") != 0 && strcmp(host, "..") != 0;
}

/* Reads a character of two or three bytes at *text, which may be an accent for the end of `name`.
 * Returns false if MacRoman lacks it. */
static bool take_high_character(const char **text, const char *end, Str255 name)
{
    for (size_t i = 0; i < COUNT_OF(high_half); i++) {
        bool is_accent = name[0] > 0 && name[name[0]] == high_half[i].base;
        char whole[3], accent[3];
        size_t size = (size_t)(put_utf8(whole, high_half[i].code) - whole);
        put_utf8(accent, high_half[i].accent);
        if (size <= (size_t)(end - *text) && memcmp(*text, whole, size) == 0) {
            name[0]++;
            *text += size;
        } else if (is_accent && end - *text >= 2 && memcmp(*text, accent, 2) == 0) {
            *text += 2;
        } else {
            continue;
        }
        name[name[0]] = (uint8_t)(0x80 + i);
        return true;
    }
    return false;
}

void octt_mac_name(const char *host, size_t length, Str63 name)
{
    Str255 whole;
    whole[0] = 0;
    const char *text = host, *end = host + length;
    while (text < end && whole[0] <= MAX_NAME) {
        if ((uint8_t)*text < 0x80) {
            whole[++whole[0]] = (uint8_t)(*text == ':' ? '/' : *text);
            text++;
        } else if (!take_high_character(&text, end, whole)) {
            break;
        }
    }
    if (text < end || whole[0] > MAX_NAME) {
        /* 31 bytes in all, which is what Mac code leaves room for. */
        size_t kept = at_most(whole[0], 31 - 9);
        snprintf((char *)whole + 1 + kept, 10, "#%08X", (unsigned)hash_bytes(host, length));
        whole[0] = (uint8_t)(kept + 9);
    }
    copy_string(name, whole);
}
