/* A small program, on the interface that a macro names. It prints how much memory it has come to.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#if defined USE_OCTAVO
#include <octavo.h>
#define MAKE(size) oct_malloc(size)
#elif defined USE_ZONE
#include <octavo.h>
static oct_zone *zone;
#define MAKE(size) oct_zone_malloc(zone ? zone : (zone = oct_zone_create(0, 0)), size)
#elif defined USE_MAC
#include <Carbon.h>
#define MAKE(size) ((size) % 2 ? NewPtr((Size)(size)) : *NewHandle((Size)(size)))
#else
#define MAKE(size) malloc(size)
#endif

static void *volatile kept;

/* Some 300K, in blocks of every size up to 40K. */
int main(void)
{
    for (size_t size = 1; size < 40000; size += size / 6 + 1)
        kept = memset(MAKE(size), 1, size);
    printf("%lu\n", (unsigned long)sbrk(0));
    return 0;
}
