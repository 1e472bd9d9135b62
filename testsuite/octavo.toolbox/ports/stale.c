/* Uses a resource when it may not: after a load has moved it, or after its release. */
#include <Resources.h>

#include <stdio.h>

int main(int argc, char **argv)
{
    CreateResFile((ConstStringPtr) "\5stale");
    short file = OpenResFile((ConstStringPtr) "\5stale");
    AddResource(NewHandleClear(10), 'DATA', 1, NULL);
    AddResource(NewHandleClear(10), 'DATA', 2, NULL);
    CloseResFile(file);
    OpenResFile((ConstStringPtr) "\5stale");

    Handle handle = GetResource('DATA', 1);
    const unsigned char *stale = (const unsigned char *)*handle;
    if (argc > 1 && argv[1][0] == 'r') {
        ReleaseResource(handle);
        ReleaseResource(handle);
        printf("result %d\n", ResError());
    } else {
        GetResource('DATA', 2);
        printf("read %02x\n", *stale);
    }
    return 0;
}
