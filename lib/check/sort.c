/* Heapsort. */
#include "sort.h"

/* Every item holds a pointer, so its size is a multiple of this; on m68k that is 2 bytes. */
typedef struct __attribute__((may_alias)) {
    _Alignas(void *) char bytes[_Alignof(void *)];
} word;

static void swap(void *a, void *b, size_t size)
{
    for (word *one = a, *other = b; size > 0; size -= sizeof(word), one++, other++) {
        word kept = *one;

        *one = *other;
        *other = kept;
    }
}

static void sink(char *items, size_t at, size_t count, size_t size, sort_order *precedes)
{
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && precedes(items + child * size, items + (child + 1) * size);
        if (!precedes(items + at * size, items + child * size))
            break;
        swap(items + at * size, items + child * size, size);
    }
}

void oct_sort(void *items, size_t count, size_t size, sort_order *precedes)
{
    for (size_t at = count / 2; at > 0; at--)
        sink(items, at - 1, count, size, precedes);
    while (count > 1) {
        swap(items, (char *)items + --count * size, size);
        sink(items, 0, count, size, precedes);
    }
}
