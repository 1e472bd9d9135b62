/* Writes to a block of a destroyed zone.
 * Report: use-after-free: .* offset 4 of a freed block of 32 bytes */
#include "bug.h"

#include <octavo.h>

static void program(bool buggy)
{
    oct_zone *zone = oct_zone_create(0, 0);
    char *block = oct_zone_malloc(zone, 32); /* allocated */
    block[4] = 1;
    oct_zone_destroy(zone); /* freed */
    if (buggy)
        block[4] = 0;
}
