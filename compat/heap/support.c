/* Memory, sets and safe text. */
#include "profile.h"

#include <err.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

static void *or_exit(void *memory)
{
    if (!memory)
        err(EXIT_FAILURE, NULL);
    return memory;
}

void *allocate(size_t count, size_t size)
{
    return or_exit(calloc(max_size(count, 1), size));
}

/* A list's capacity is the power of two at or above its count. */
void *make_room(void *items, size_t count, size_t size)
{
    if (count == 0 || is_power_of_two(count))
        return or_exit(reallocarray(items, max_size(2 * count, 1), size));
    return items;
}

void *intern(void **tree, const void *key, size_t size, int (*compare)(const void *, const void *))
{
    void **item = or_exit(tsearch(key, tree, compare));

    if (*item == key)
        *item = memcpy(allocate(1, size), key, size);
    return *item;
}

static int by_text(const void *a, const void *b)
{
    return strcmp(a, b);
}

const char *printable(const char *text)
{
    static void *texts;
    char *safe = allocate(strlen(text) + 1, strlen("\\xNN")), *end = safe;

    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        /* UTF-8 has a second set of controls, from U+0080. */
        if (*at == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0)
            end += sprintf(end, "\\x%02x", *++at);
        else if (*at < ' ' || *at == 0x7f)
            end += sprintf(end, "\\x%02x", *at);
        else
            *end++ = (char)*at;
    }
    text = intern(&texts, safe, strlen(safe) + 1, by_text);
    free(safe);
    return text;
}
