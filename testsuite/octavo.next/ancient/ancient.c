/* A program in the style of 1990: #import, K&R definitions, and declarations of its own. */
#import <mach.h>
#import <stdlib.h>
#import <string.h>
#import <zone.h>

#import <foundation/NSZone.h>

#include "test.h"

extern NXZone *NXCreateChildZone();
extern NSZone *NSCreateZone();

static char *copy_of(zone, text)
NXZone *zone;
char *text;
{
    return strcpy(NXZoneMalloc(zone, strlen(text) + 1), text);
}

static void zones_and_malloc_are_one_heap()
{
    NXZone *z = NXCreateZone(vm_page_size, vm_page_size, YES);
    NXZone *child = NXCreateChildZone(z, 128, 128, YES);
    char *word = realloc(copy_of(child, "octavo"), 5000);

    CHECK(NXZoneFromPtr(word) == child && strcmp(word, "octavo") == 0);
    CHECK(NXZoneFromPtr(strdup(word)) == NXDefaultMallocZone());
    free(word);
    CHECK(malloc_size(word) == 0);
    NXDestroyZone(child);
    NXDestroyZone(z);
    NSRecycleZone(NSCreateZone(0, 0, YES));
    CHECK(NXMallocCheck() == 0);
}

main()
{
    RUN(zones_and_malloc_are_one_heap);
    return 0;
}
