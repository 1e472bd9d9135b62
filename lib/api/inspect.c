/* The public calls that look at blocks: finding one, walking over them, and the heap check. */
#include "api.h"
#include "heap/snapshot.h"
#include "heap/verify.h"
#include "os/report.h"
#include "zone/tree.h"

static bool find_live(oct_zone *zone, const void *address, struct oct_block *result)
{
    return OCT_CHECKING ? oct_checked_block_at(zone, address, result)
                        : oct_block_look_up(zone, address, result);
}

int oct_block_at(const void *address, struct oct_block *block)
{
    return find_live(NULL, address, block);
}

int oct_zone_block_at(oct_zone *zone, const void *address, struct oct_block *block)
{
    struct oct_block found;

    if (!oct_zone_is_usable(zone) || !find_live(zone, address, &found) ||
        found.zone != public_zone(zone))
        return 0;
    *block = found;
    return 1;
}

static int walk(enum snapshot_scope scope, oct_zone *zone, oct_visitor *visit, void *context)
{
    if (OCT_CHECKING)
        return oct_checked_walk(scope == SNAPSHOT_HEAP ? NULL : public_zone(zone), visit, context);

    struct snapshot snapshot;

    if (!oct_snapshot_take(&snapshot, scope, zone))
        return -1;

    int result = oct_snapshot_visit(&snapshot, visit, context);
    oct_snapshot_end(&snapshot);
    return result;
}

int oct_walk(oct_visitor *visit, void *context)
{
    return walk(SNAPSHOT_HEAP, NULL, visit, context);
}

int oct_zone_walk(oct_zone *zone, oct_visitor *visit, void *context)
{
    return oct_zone_is_usable(zone) ? walk(SNAPSHOT_ZONE, zone, visit, context) : 0;
}

int oct_check_heap(void)
{
    return oct_verify_heap() +
           (OCT_CHECKING ? oct_checked_verify(NULL, THIS_CALL("the heap check")) : 0);
}

int oct_zone_check(oct_zone *zone)
{
    if (!oct_zone_is_usable(zone))
        return 1;

    int faults = is_default_zone(zone) ? oct_verify_heap() : oct_verify_zone(zone);
    return faults + (OCT_CHECKING ? oct_checked_verify(zone, THIS_CALL("the heap check")) : 0);
}

void oct_report_error(enum oct_error error, const void *address, const char *message)
{
    oct_fault(error, address, message);
}
