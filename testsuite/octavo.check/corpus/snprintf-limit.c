/* snprintf is given too high a limit, and uses it.
 * Needs: libc
 * Report: overrun: snprintf would write 12 bytes at offset 0 of a block of 8 bytes */
#include "bug.h"

static void program(bool buggy)
{
    char *text = malloc(8);                                          /* allocated */
    snprintf(text, 12, "%s", buggy ? "a long, long line" : "short"); /* caught */
    free(text);
}
