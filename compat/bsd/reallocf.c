/* reallocf, alone in a file because liboctavo-zone has it too, and a static link may name both. */
#include <errno.h>
#include <octavo-bsd.h>
#include <stdlib.h>

/* It calls whichever realloc the program does, so that the program's free suits the result. */
void *reallocf(void *block, size_t size)
{
    void *resized = realloc(block, size);
    /* With a size of 0, realloc has freed the block already. */
    if (!resized && size != 0) {
        free(block);
        errno = ENOMEM;
    }
    return resized;
}
