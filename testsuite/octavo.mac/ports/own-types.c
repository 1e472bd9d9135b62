/* Has Mac types of its own, and adopts only the calls. */
#include <octavo-mac.h>

typedef char *Ptr, **Handle;
typedef int Boolean, Size, Zone;

enum {
    noErr,
    maxSize
};

int main(void)
{
    Handle handle = NewHandle(maxSize);
    return MemError() == noErr && GetHandleSize(handle) == maxSize ? 0 : 1;
}
