/* memcmp compares past a block.
 * Needs: libc
 * Report: overrun: memcmp would read 6 bytes */
#include "bug.h"

static void program(bool buggy)
{
    char *key = calloc(1, 5); /* allocated */
    static const char zeros[8];
    use(memcmp(key, zeros, buggy ? 8 : 5)); /* caught */
    free(key);
}
