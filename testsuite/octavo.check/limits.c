/* What fits a zone's limit or its capacity unchecked fits it checked. */
#include "test.h"

#include <errno.h>
#include <octavo.h>

static size_t fill(oct_zone *zone, size_t size, void **last)
{
    size_t count = 0;
    for (void *block; (block = oct_zone_malloc(zone, size)); count++)
        *last = block;
    CHECK_EQUAL(errno, ENOMEM);
    return count;
}

static void check_limit(size_t size, size_t limit)
{
    oct_zone *zone = oct_zone_create_with(&(struct oct_zone_config){.limit = limit});
    struct oct_zone_stats stats;
    void *last = NULL;
    CHECK_EQUAL(fill(zone, size, &last), limit / size);
    oct_zone_get_stats(zone, &stats);
    CHECK_EQUAL(stats.live_bytes, limit);

    CHECK(!oct_realloc(last, size + 1));
    oct_free(last);
    CHECK_EQUAL(fill(zone, size, &last), 1);
    CHECK(oct_realloc(last, 1));
    oct_zone_reset(zone);
    CHECK_EQUAL(fill(zone, size, &last), limit / size);
    oct_zone_destroy(zone);
}

static void red_zones_do_not_count_towards_a_limit(void)
{
    for (size_t size = 16; size <= MIB; size *= 4)
        check_limit(size, size < KIB ? 64 * KIB : 4 * MIB);
}

static void nor_do_guard_pages(void)
{
    oct_set_option("guard", "page");
    check_limit(64, 16 * KIB);
}

static void a_merge_brings_its_charge_along(void)
{
    oct_zone *parent = oct_zone_create_with(&(struct oct_zone_config){.limit = 10 * KIB});
    oct_zone *child = oct_zone_create_with(&(struct oct_zone_config){.parent = parent});
    void *last = oct_zone_malloc(child, 4 * KIB);
    oct_free(oct_zone_malloc(child, 8 * KIB));
    oct_zone_merge(child);
    CHECK_EQUAL(fill(parent, KIB, &last), 6);
}

static void a_refused_growth_leaves_no_peak(void)
{
    oct_zone *zone = oct_zone_create(0, 0);
    struct oct_zone_stats stats;
    CHECK(!oct_resize_in_place(oct_zone_malloc(zone, 64), GIB));
    oct_zone_get_stats(zone, &stats);
    CHECK(stats.live_bytes == 64 && stats.peak_bytes == 64);
}

static void check_capacity(size_t size)
{
    const size_t capacity = 256 * KIB;
    oct_zone *zone = oct_zone_create_with(&(struct oct_zone_config){.capacity = capacity});
    size_t room = oct_zone_room(zone);
    void *last = NULL;
    CHECK(room <= capacity && room >= capacity / 8 * 7);
    CHECK_EQUAL(fill(zone, size, &last), room / size);
    CHECK_EQUAL(oct_zone_room(zone), room % size);
    oct_zone_destroy(zone);
}

static void a_contiguous_zone_holds_its_size(void)
{
    for (size_t size = 16; size <= 16 * KIB; size *= 4)
        check_capacity(size);
}

static void with_guard_pages_too(void)
{
    oct_set_option("guard", "page");
    check_capacity(64);
}

int main(void)
{
    RUN(red_zones_do_not_count_towards_a_limit);
    RUN(nor_do_guard_pages);
    RUN(a_merge_brings_its_charge_along);
    RUN(a_refused_growth_leaves_no_peak);
    RUN(a_contiguous_zone_holds_its_size);
    RUN(with_guard_pages_too);
    return 0;
}
