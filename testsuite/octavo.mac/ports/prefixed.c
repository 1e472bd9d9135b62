/* Compiled with -include Carbon.h, which must leave libc's names and feature macros to the file. */
#ifdef OWN_NAMES
static short index, memset, strlen;
#else
#define _GNU_SOURCE 1
#include <stdio.h>
#endif

#include <ConditionalMacros.h>

#if OLDROUTINENAMES || !TARGET_OS_MAC || TARGET_OS_WIN32 || TARGET_CPU_68K || TARGET_CPU_PPC
#error These are not the switches of Universal Interfaces
#endif
#if TARGET_API_MAC_OS8 == TARGET_API_MAC_CARBON
#error One interface must be chosen
#endif

#if PRAGMA_STRUCT_ALIGN
#pragma options align = mac68k
#elif PRAGMA_STRUCT_PACKPUSH
#pragma pack(push, 2)
#endif
struct record {
    short tag;
    int value;
};
#pragma pack(pop)
_Static_assert(sizeof(struct record) == 6, "records are packed as on the 68K");

int main(void)
{
#ifdef OWN_NAMES
    return index + memset + strlen;
#else
    char *text;
    return asprintf(&text, "a") < 0;
#endif
}
