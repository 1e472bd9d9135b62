/* What the checked versions of libc's calls share. They are in the shared library only.
 * Include this first: fortified headers would define the same names inline. */
#ifndef OCT_CHECK_INTERPOSE_H
#define OCT_CHECK_INTERPOSE_H

#undef _FORTIFY_SOURCE

#include "access.h"

#include <dlfcn.h>
#include <string.h>

/* libc's own definition of `name`, looked up once. */
#define NEXT(name)                                                                                 \
    __extension__({                                                                                \
        static _Atomic(void *) known;                                                              \
        (__typeof__(name) *)next_definition(&known, #name);                                        \
    })

static inline void *next_definition(_Atomic(void *) *known, const char *name)
{
    void *definition = load_relaxed(*known);
    if (!definition) {
        definition = dlsym(RTLD_NEXT, name);
        if (!definition) /* libc was loaded first */
            definition = dlsym(RTLD_DEFAULT, name);
        store_relaxed(*known, definition);
    }
    return definition;
}

/* The linker sends the library's own calls of memmove and memset to these, which check nothing. */
void *__wrap_memcpy(void *to, const void *from, size_t size);
void *__wrap_memmove(void *to, const void *from, size_t size);
void *__wrap_memset(void *to, int byte, size_t size);

static inline size_t length_within(const char *string, size_t limit)
{
    return limit > PTRDIFF_MAX ? strlen(string) : strnlen(string, limit);
}

/* strnlen, after a report if the string runs out of its block first. */
static inline size_t checked_length(const char *string, size_t limit, struct call call)
{
    size_t room = access_room(string), length = length_within(string, min_size(room, limit));

    if (length < room || room >= limit)
        return length;
    oct_access_examine(NULL, string, room + 1, ACCESS_WOULD_READ, call);
    return length_within(string, limit);
}

#endif
