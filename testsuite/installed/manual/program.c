/* Stands for the reader's own program, wherever the manual names one. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(void)
{
    char *text = strdup("folio");
    int status = !text || puts(text) == EOF;
    free(text);
    return status;
}
