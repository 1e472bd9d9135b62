/* Names no allocator but NewPtr, and yet libc's own blocks must come from Octavo. With the limit
 * option set below the size of the text, only another allocator could copy it. */
#include <Memory.h>

#include <string.h>

int main(void)
{
    static char text[3000000];
    memset(text, 'x', sizeof text - 1);
    return strdup("short") && !strdup(text) && NewPtr(-1) == NULL ? 0 : 1;
}
