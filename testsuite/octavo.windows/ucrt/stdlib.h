/* Where the zone package looks for MSVC's <stdlib.h>. MinGW's has come first, and lacks these. */
unsigned short _byteswap_ushort(unsigned short value);
unsigned long _byteswap_ulong(unsigned long value);
unsigned long long _byteswap_uint64(unsigned long long value);
