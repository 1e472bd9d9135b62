/* Compiler hints and integer arithmetic that every layer uses. */
#ifndef OCT_BASE_H
#define OCT_BASE_H

#include "octavo-system.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define LIKELY(condition)   __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define ALWAYS_INLINE       static inline __attribute__((always_inline))
#define NO_INLINE           __attribute__((noinline))
#define INTERNAL            OCT_HIDDEN

/* Plain loads and stores, for a word that other threads read without its lock. */
#define load_relaxed(object)         atomic_load_explicit(&(object), memory_order_relaxed)
#define store_relaxed(object, value) atomic_store_explicit(&(object), value, memory_order_relaxed)

/* States an invariant, which a build with --enable-debug tests. */
#define ASSERT(condition)                                                                          \
    (OCT_DEBUG && UNLIKELY(!(condition)) ? oct_assertion_failed(__FILE__, __LINE__, #condition)    \
                                         : (void)0)
__attribute__((noreturn, cold)) void oct_assertion_failed(const char *file, int line,
                                                          const char *condition);

#define CONTAINER_OF(pointer, type, member)                                                        \
    ((type *)(void *)((char *)(pointer)-offsetof(type, member)))
#define LENGTH_OF(array) (sizeof(array) / sizeof((array)[0]))

#define KIB        ((size_t)1 << 10)
#define MIB        ((size_t)1 << 20)
#define CACHE_LINE 64

static inline size_t min_size(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t max_size(size_t a, size_t b)
{
    return a > b ? a : b;
}

static inline size_t clamp_size(size_t value, size_t least, size_t most)
{
    return min_size(max_size(value, least), most);
}

/* a - b, or 0 if that would be negative. */
static inline size_t excess(size_t a, size_t b)
{
    return a > b ? a - b : 0;
}

static inline bool is_power_of_two(size_t value)
{
    return value != 0 && (value & (value - 1)) == 0;
}

/* `value` is not 0. */
static inline unsigned floor_log2(size_t value)
{
    return sizeof value > sizeof(unsigned) ? 63U - (unsigned)__builtin_clzll(value)
                                           : 31U - (unsigned)__builtin_clz((unsigned)value);
}

/* In all five, `unit` is a power of two. */
static inline size_t round_down(size_t value, size_t unit)
{
    return value & ~(unit - 1);
}

static inline size_t round_up(size_t value, size_t unit)
{
    return round_down(value + unit - 1, unit);
}

static inline size_t offset_in(const void *address, size_t unit)
{
    return (uintptr_t)address & (unit - 1);
}

static inline char *align_down(const void *address, size_t unit)
{
    return (char *)round_down((uintptr_t)address, unit);
}

static inline char *align_up(const void *address, size_t unit)
{
    return (char *)round_up((uintptr_t)address, unit);
}

/* Wraps round if `to` is below `from`, so `distance(start, p) < size` is a whole range test. */
static inline size_t distance(const void *from, const void *to)
{
    return (uintptr_t)to - (uintptr_t)from;
}

static inline char *lower(char *a, char *b)
{
    return (uintptr_t)a < (uintptr_t)b ? a : b;
}

static inline char *higher(char *a, char *b)
{
    return (uintptr_t)a > (uintptr_t)b ? a : b;
}

#endif
