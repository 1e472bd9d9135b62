/* A first program. It names no call of the malloc family but free, and fails unless the block
 * that libc made for it is Octavo's. Build it with `pkg-config --cflags --libs octavo`. */
#include <octavo.h>
#include <stdlib.h>
#include <string.h>

int main(void)
{
    char *text = strdup("folio");
    struct oct_block block;
    int is_ours = oct_block_at(text, &block);
    free(text);
    return !is_ours;
}
