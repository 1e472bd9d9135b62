/* Where older code looks for c2pstr and p2cstr. */
#ifndef __STRINGS__
#define __STRINGS__

#include <TextUtils.h>

/* On a disk that ignores case, this file hides libc's <strings.h>. */
#ifdef __GNUC__
#if __has_include_next(<Strings.h>)
#include_next <Strings.h>
#endif
#endif

#endif
