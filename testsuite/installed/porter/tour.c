/* Uses each library, and says which allocator it has. With an argument, it overruns a block. */
#include <Carbon.h>
#include <octavo-bsd.h>
#include <octavo.h>
#ifndef __APPLE__
#include <foundation/NSZone.h>
#include <zone.h>
#endif

#include <stdio.h>
#include <string.h>

static void require(int condition, const char *what)
{
    if (!condition) {
        printf("%s failed\n", what);
        ExitToShell();
    }
}

int main(int argc, char **argv)
{
    long answer;
    oct_zone *zone = oct_zone_create(0, 0);
    char *block = oct_zone_malloc(zone, 10);
    Handle handle = NewHandleClear(100);

    (void)argv;
    require(oct_zone_of(palloc(block, 10)) == zone, "palloc");
    require(PtrAndHand("x", handle, 1) == noErr && GetHandleSize(handle) == 101, "PtrAndHand");
    require(Gestalt(gestaltFSAttr, &answer) == noErr, "Gestalt");
#ifndef __APPLE__
    NXZone *next = NXCreateZone(0, 0, YES);
    require(NXZoneFromPtr(NXZoneMalloc(next, 10)) == next, "NXZoneMalloc");
#endif

    memset(block, 0, 9);
    block[argc > 1 ? 10 : 9] = 0;
    oct_free(block);
    printf("The allocator is %s.\n", oct_good_size(1) == 1 ? "checking" : "fast");
    return 0;
}
