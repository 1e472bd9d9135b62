/* The checking build gives the program, not the layer, as the place where a block was allocated. */
#include "test.h"

#include <Foundation/NSZone.h>
#include <malloc/malloc.h>
#include <octavo.h>
#include <string.h>
#include <zone.h>

#if defined(__OPTIMIZE__) && !defined(__SANITIZE_THREAD__) &&                                      \
    (defined(__x86_64__) || defined(__aarch64__))
#define HAS_TAIL_CALLS true
#else
#define HAS_TAIL_CALLS false
#endif

static const void *described;

static void describe(void)
{
    oct_describe(described);
}

static void each_allocating_call_blames_its_caller(void)
{
    if (!oct_is_checking() || !HAS_TAIL_CALLS)
        test_unsupported("needs the checking build, and tail calls between libraries");
    NXZone *zone = NXCreateZone(0, 0, YES);
    void *blocks[] = {NXZoneMalloc(zone, 10),
                      NXZoneCalloc(zone, 2, 10),
                      NXZoneRealloc(zone, NULL, 10),
                      NSZoneMalloc(NULL, 10),
                      NSZoneCalloc((NSZone *)zone, 2, 10),
                      NSZoneRealloc((NSZone *)zone, NXZoneMalloc(zone, 10), 10000),
                      malloc_zone_malloc(zone, 10),
                      malloc_zone_calloc(zone, 2, 10),
                      malloc_zone_memalign(zone, 64, 10),
                      malloc_zone_realloc(zone, NULL, 10)};
    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        described = blocks[i];
        const char *description = test_stderr_of(describe);
        const char *layer = strstr(description, "compat/zone");
        CHECK(strstr(description, "blame.c:"));
        CHECK(!layer || layer == strstr(description, "compat/zone/include")); /* an inline copy */
    }
}

int main(void)
{
    RUN(each_allocating_call_blames_its_caller);
}
