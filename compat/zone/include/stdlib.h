/* The system's <stdlib.h>, and the allocation calls that Darwin and NeXTSTEP declared in theirs. */
#if defined __GNUC__ || defined __clang__
#pragma GCC system_header
#include_next <stdlib.h>
#else
#include <../ucrt/stdlib.h>
#endif

#ifndef OCTAVO_REALLOCF
#define OCTAVO_REALLOCF
#ifdef __cplusplus
extern "C" {
#endif
/* Like realloc, but frees the block on failure. */
void *reallocf(void *block, size_t size);
#ifdef __cplusplus
}
#endif
#endif

/* Other programs are free to have a malloc_error of their own. */
#if defined(NeXT) || defined(__NeXT__)
#include <objc/zone.h>
#endif
