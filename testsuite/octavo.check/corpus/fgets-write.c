/* fgets fills more than its buffer.
 * Needs: libc
 * Report: overrun: fgets wrote 9 bytes at offset 0 of a block of 8 bytes */
#include "bug.h"

static void program(bool buggy)
{
    provide_input(buggy ? "1234567\n" : "123456\n");
    char *line = malloc(8);               /* allocated */
    use(fgets(line, 100, stdin) != NULL); /* caught */
    free(line);
}
