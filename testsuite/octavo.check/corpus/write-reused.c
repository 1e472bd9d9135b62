/* Writes to a freed block after ten thousand others were freed and made again.
 * Report: none */
#include "bug.h"

static void program(bool buggy)
{
    static char *others[20000];
    char *block = malloc(40);
    for (int i = 0; i < 10000; i++)
        others[i] = malloc(40);
    free(block);
    for (int i = 0; i < 10000; i++)
        free(others[i]);
    for (int i = 0; i < 20000; i++)
        others[i] = malloc(40);
    *(buggy ? block + 20 : others[0]) = 'x';
}
