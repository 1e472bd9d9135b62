/* strlen reads a string that has no terminator.
 * Needs: libc
 * Report: overrun: strlen read .* of 5 bytes */
#include "bug.h"

static void program(bool buggy)
{
    char *text = malloc(buggy ? 5 : 6); /* allocated */
    memcpy(text, "hello", buggy ? 5 : 6);
    use((long)strlen(text)); /* caught */
    free(text);
}
