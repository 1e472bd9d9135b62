/* Allocates from a destroyed zone.
 * Report: use-after-free: .*destroyed zone */
#include "bug.h"

#include <octavo.h>

static void program(bool buggy)
{
    oct_zone *zone = oct_zone_create(0, 0);
    if (buggy)
        oct_zone_destroy(zone);             /* freed */
    use(oct_zone_malloc(zone, 32) != NULL); /* caught */
}
