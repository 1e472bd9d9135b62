/* Keeps *handle across a call that may move memory. */
#include <Memory.h>

#include <stdio.h>

int main(void)
{
    Handle handle = NewHandleClear(10);
    const unsigned char *stale = (const unsigned char *)*handle;
    NewPtr(10);
    printf("read %02x\n", *stale);
    return 0;
}
