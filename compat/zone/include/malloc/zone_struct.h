/* The table of functions that stands for a NeXTSTEP, OpenStep or Darwin zone. */
#ifndef OCTAVO_ZONE_STRUCT_H
#define OCTAVO_ZONE_STRUCT_H

#include <stddef.h>

/* Marks a copy of a library function for the optimiser, so that a program calls the table's member
 * with no jump between, as it did through NeXTSTEP's macros. There are no such copies where a
 * macro of the program's may have renamed the member. */
#if defined __GNUC__ && defined __OPTIMIZE__ && !defined malloc && !defined free
#ifdef __clang__
/* With lines of its own, a copy can hide its caller from addr2line. */
#define OCTAVO_INLINE extern __inline__ __attribute__((__gnu_inline__, __nodebug__))
#else
#define OCTAVO_INLINE extern __inline__ __attribute__((__gnu_inline__))
#endif
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef struct _malloc_zone_t malloc_zone_t;

struct _malloc_zone_t {
    void *reserved1;
    void *reserved2;
    /* Returns 0 for "not mine", and must survive any address. */
    size_t (*size)(malloc_zone_t *zone, const void *block);
    void *(*malloc)(malloc_zone_t *zone, size_t size);
    void *(*calloc)(malloc_zone_t *zone, size_t count, size_t size);
    void *(*valloc)(malloc_zone_t *zone, size_t size);
    void (*free)(malloc_zone_t *zone, void *block);
    void *(*realloc)(malloc_zone_t *zone, void *block, size_t size);
    void (*destroy)(malloc_zone_t *zone);

    /* The rest may be null. */
    const char *zone_name;
    unsigned (*batch_malloc)(malloc_zone_t *zone, size_t size, void **blocks, unsigned count);
    void (*batch_free)(malloc_zone_t *zone, void **blocks, unsigned count);
    struct malloc_introspection_t *introspect;
    unsigned version;

    /* These exist from versions 5, 6, 8 and 10. */
    void *(*memalign)(malloc_zone_t *zone, size_t alignment, size_t size);
    void (*free_definite_size)(malloc_zone_t *zone, void *block, size_t size);
    size_t (*pressure_relief)(malloc_zone_t *zone, size_t goal);
    int (*claimed_address)(malloc_zone_t *zone, void *address);
};

#ifdef __cplusplus
}
#endif

#endif
