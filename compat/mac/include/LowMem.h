/* The LMGet and LMSet calls, and the two low-memory globals that THINK C code names directly.
 * Each thread has its own. */
#ifndef __LOWMEM__
#define __LOWMEM__

#include "MacMemory.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The symbol has another name, so that it cannot clash with a program's own MemErr. Only an ELF
 * library can export a thread's variable everywhere. */
OSErr *oct_mac_error_address(void);
#if defined __ELF__ && defined __GNUC__
extern __thread OSErr MemErr __asm__("oct_mac_error");
#else
#define MemErr (*oct_mac_error_address())
#endif

THz *oct_mac_current_zone(void);
#define TheZone (*oct_mac_current_zone())

#ifdef __cplusplus
}
#endif

#endif
