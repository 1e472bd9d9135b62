/* Writes one byte past a block of a zone that is then destroyed.
 * Report: overrun: .* offset 32 of a block of 32 bytes.*zone "index" */
#include "bug.h"

#include <octavo.h>

static void program(bool buggy)
{
    oct_zone *zone = oct_zone_create(0, 0);
    oct_zone_set_name(zone, "index");
    char *block = oct_zone_malloc(zone, 32); /* allocated */
    block[buggy ? 32 : 31] = 'x';
    oct_zone_destroy(zone); /* caught */
}
