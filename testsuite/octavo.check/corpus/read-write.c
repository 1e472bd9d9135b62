/* read fills more than its buffer.
 * Needs: libc
 * Report: overrun: read wrote 9 bytes at offset 0 of a block of 8 bytes */
#include "bug.h"

static void program(bool buggy)
{
    provide_input(buggy ? "123456789" : "12345678");
    char *buffer = malloc(8);             /* allocated */
    use(read(STDIN_FILENO, buffer, 100)); /* caught */
    free(buffer);
}
