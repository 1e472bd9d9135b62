/* Makes the headers that follow take the compiler for MSVC, and refuses what only gcc and clang
 * have. Include the system's own headers first. */
#pragma GCC system_header
#pragma GCC diagnostic ignored "-Wstrict-prototypes" /* for ProcPtr */

#undef __GNUC__
#undef __clang__
#undef __ELF__
#undef __BYTE_ORDER__
#define _MSC_VER 1930

/* MSVC keeps the old number unless it is given /Zc:__cplusplus. */
#if defined __cplusplus && __cplusplus >= 201703L
#undef __cplusplus
#define __cplusplus 199711L
#define _MSVC_LANG  201703L
#endif

#pragma GCC poison __attribute__ __asm__ __extension__ __thread __inline__ __typeof__ __restrict__
#pragma GCC poison __builtin_expect __builtin_prefetch __builtin_bswap16 __builtin_bswap32
#pragma GCC poison __builtin_bswap64
