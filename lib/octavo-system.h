/* Which system this is, what it can do, and what the legacy layers need of it. The engine, those
 * layers and the tests share this header, and so have no conditionals of their own. It is not
 * installed. The compiler's own macros decide everything; OCT_POSIX picks that back end on Linux.
 */
#ifndef OCTAVO_SYSTEM_H
#define OCTAVO_SYSTEM_H

#include "octavo.h"

#include <stdbool.h>
#include <stdint.h>

/* ---- The back end: exactly one of these is 1 ---- */

#ifdef _WIN32
#define OCT_OS_WINDOWS 1
#else
#define OCT_OS_WINDOWS 0
#endif

#ifdef __EMSCRIPTEN__
#define OCT_OS_WASM 1
#else
#define OCT_OS_WASM 0
#endif

#if defined __linux__ && !defined OCT_POSIX
#define OCT_OS_LINUX 1
#else
#define OCT_OS_LINUX 0
#endif

#define OCT_OS_POSIX (!OCT_OS_LINUX && !OCT_OS_WINDOWS && !OCT_OS_WASM)

/* ---- What it can do ---- */

/* Addresses cost nothing until they are touched, and pages can be given back or closed. */
#define OCT_HAS_PAGING (!OCT_OS_WASM)
/* A sparse mapping, and memory that has been decommitted, must be committed before use. */
#define OCT_NEEDS_COMMIT OCT_OS_WINDOWS
/* Any part of a mapping can be unmapped by itself. */
#define OCT_UNMAPS_PARTS (OCT_OS_LINUX || OCT_OS_POSIX)
/* Purged memory reads as zeros. */
#define OCT_PURGE_ZEROES (OCT_OS_LINUX || OCT_OS_WINDOWS)

#define OCT_HAS_REMAP      OCT_OS_LINUX
#define OCT_HAS_HUGE_PAGES OCT_OS_LINUX
/* One thread can make all others pass a memory barrier, so that a lock can be biased. */
#define OCT_HAS_BARRIER (OCT_OS_LINUX || OCT_OS_WINDOWS)
#define OCT_HAS_FORK    (OCT_OS_LINUX || OCT_OS_POSIX)

#if OCT_OS_WASM && !defined __EMSCRIPTEN_PTHREADS__
#define OCT_HAS_THREADS 0
#else
#define OCT_HAS_THREADS 1
#endif

#define OCT_HAS_GUARD_PAGES OCT_HAS_PAGING
#define OCT_HAS_LEAK_SEARCH OCT_OS_LINUX
#define OCT_HAS_PROFILER    OCT_OS_LINUX

/* OCT_ONE_THREAD is true only while the process has one thread. It is always false where libc does
 * not tell, and a biased lock then saves the cost. The flag is a char that is set at most then. */
#if !OCT_HAS_THREADS
#define OCT_ONE_THREAD      true
#define OCT_ONE_THREAD_FLAG "1"
#elif defined __APPLE__
#define OCT_ONE_THREAD (!pthread_is_threaded_np())
#elif defined __FreeBSD__
extern int __isthreaded;
#define OCT_ONE_THREAD (!__isthreaded)
#elif __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>
#define OCT_ONE_THREAD      (__libc_single_threaded != 0)
#define OCT_ONE_THREAD_FLAG (&__libc_single_threaded)
#else
#define OCT_ONE_THREAD       false
#define OCT_KNOWS_OF_THREADS 0
#endif
#ifndef OCT_KNOWS_OF_THREADS
#define OCT_KNOWS_OF_THREADS 1
#endif
#ifndef OCT_ONE_THREAD_FLAG
#define OCT_ONE_THREAD_FLAG ""
#endif

/* ---- The compiler and the linker ---- */

/* Declare a variable OCT_THREAD_LOCAL, and reach it only as OCT_OWN(variable). MinGW's gcc would
 * emulate such storage, with a call and an allocation, so there we use the loader's own: the
 * variable lies in the template that each thread gets a copy of. */
#if OCT_OS_WINDOWS && !defined __clang__
extern char *_tls_start;
extern unsigned long _tls_index;

static inline __attribute__((always_inline)) void *oct_own_copy(const volatile void *variable)
{
    char **copies;

#ifdef _WIN64
    __asm__("movq %%gs:0x58, %0" : "=r"(copies));
#else
    __asm__("movl %%fs:0x2c, %0" : "=r"(copies));
#endif
    return copies[_tls_index] + ((uintptr_t)variable - (uintptr_t)&_tls_start);
}

#define OCT_THREAD_LOCAL  __attribute__((section(".tls$OCTAVO")))
#define OCT_OWN(variable) (*(__typeof__(variable) *)oct_own_copy(&(variable)))
#else
#define OCT_THREAD_LOCAL  _Thread_local
#define OCT_OWN(variable) (variable)
#endif

/* OCT_HIDDEN lets position-independent code reach a shared variable directly. OCT_WEAK marks a
 * definition that a program may replace; MinGW's linker would not find a weak one at all. */
#if OCT_OS_WINDOWS
#define OCT_HIDDEN
#define OCT_WEAK
#else
#define OCT_HIDDEN __attribute__((visibility("hidden")))
#define OCT_WEAK   __attribute__((weak))
#endif

/* Gives a function of this file a second, public name. */
#ifdef __APPLE__
#define OCT_ALIAS(name, function) __asm__(".globl _" #name "\n.set _" #name ", _" #function)
#else
#define OCT_ALIAS(name, function) __typeof__(function)(name) __attribute__((alias(#function)))
#endif

#if OCT_OS_WINDOWS && !defined __clang__
#define OCT_PRINTF(text, first) __attribute__((format(gnu_printf, text, first)))
#else
#define OCT_PRINTF(text, first) __attribute__((format(printf, text, first)))
#endif

/* This function's return address. WebAssembly hides that, and any address but NULL will do. */
#if OCT_OS_WASM
#define OCT_CALLER ((void *)1)
#else
#define OCT_CALLER __builtin_return_address(0)
#endif

/* ---- Calls for the legacy layers ---- */

/* Has `function` called by exit, after the program's own handlers. A DLL's destructors would not
 * do: they run on abort and _exit too, and after other threads have been stopped under their locks.
 */
#if OCT_OS_WINDOWS
#define OCT_AT_EXIT(function, priority)                                                            \
    __attribute__((constructor(priority))) static void function##_arranged(void)                   \
    {                                                                                              \
        oct_system_at_exit(function);                                                              \
    }
#else
#define OCT_AT_EXIT(function, priority)                                                            \
    __attribute__((destructor(priority))) static void function##_last(void)                        \
    {                                                                                              \
        function();                                                                                \
    }
#endif
/* The process's atexit. */
OCT_API void oct_system_at_exit(void (*function)(void));

/* oct_exact_alloc and oct_exact_free for one family each. The zone must be exact and contiguous,
 * and not in a buffer. Call each from one place only: WebAssembly's optimiser then inlines it. */
OCT_API void *oct_pointer_alloc(oct_zone *zone, size_t size);
OCT_API void *oct_handle_alloc(oct_zone *zone, size_t size, unsigned tag);
OCT_API int oct_pointer_free(oct_zone *zone, void *block);
OCT_API int oct_handle_free(oct_zone *zone, void *block);

/* Whether the heap profiler follows the zone's blocks. That is settled when the zone is made. */
OCT_API bool oct_zone_is_profiled(const oct_zone *zone);

/* A lock that sleeps, and does not nest. */
#if OCT_OS_WINDOWS
typedef void *oct_mutex;
#define OCT_MUTEX_INITIALIZER NULL
#else
#include <pthread.h>
typedef pthread_mutex_t oct_mutex;
#define OCT_MUTEX_INITIALIZER PTHREAD_MUTEX_INITIALIZER
#endif
OCT_API void oct_system_lock(oct_mutex *mutex);
OCT_API void oct_system_unlock(oct_mutex *mutex);

/* For a biased lock. Once the first has returned true, the second makes every thread pass a memory
 * barrier. The third lets other threads run, for longer as `attempts` grows. */
OCT_API bool oct_system_has_barrier(void);
OCT_API void oct_system_barrier(void);
OCT_API void oct_system_yield(unsigned attempts);

/* Finds this thread's stack, or returns false. It may call malloc. */
OCT_API bool oct_system_stack(char **lowest, size_t *size);

OCT_API bool oct_system_is_readable(const void *address);

/* memmem, which Windows lacks. `length` is not 0. */
OCT_API const void *oct_system_find(const void *text, size_t size, const void *pattern,
                                    size_t length);

/* The most that the process may map, or SIZE_MAX. */
OCT_API size_t oct_system_address_limit(void);

/* Pages of zeros outside the heap, or NULL. Unmap them whole, with the same size. */
OCT_API void *oct_system_map(size_t size);
OCT_API void oct_system_unmap(void *start, size_t size);

#endif
