/* Old programs rename malloc and free by macros, at any point among their includes. */
#include "test.h"

#include <Foundation/NSZone.h>
#include <stdlib.h>

#define malloc checked_malloc
#define free   checked_free

#include <malloc/malloc.h>
#include <zone.h>

static void the_zone_calls_are_unaffected(void)
{
    NXZone *zone = NXCreateZone(0, 0, YES);
    void *blocks[] = {NXZoneMalloc(zone, 10), malloc_zone_malloc(zone, 10),
                      NSZoneMalloc((NSZone *)zone, 10)};
    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        CHECK(NXZoneFromPtr(blocks[i]) == zone);
        NXZoneFree(zone, blocks[i]);
        CHECK_EQUAL(malloc_size(blocks[i]), 0);
    }
}

int main(void)
{
    RUN(the_zone_calls_are_unaffected);
}
