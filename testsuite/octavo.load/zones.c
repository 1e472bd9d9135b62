/* Zones are destroyed and made again, often at the same address, while their users live on. */
#include "crowd.h"

#include <unistd.h>

static struct {
    _Alignas(8) pthread_rwlock_t lock; /* readers use the zone, and a writer replaces it */
    oct_zone *zone;
} desks[4];

static void work_at_a_desk(void)
{
    size_t desk = test_random_below(COUNT_OF(desks)), tag = (size_t)test_random();
    void *blocks[16];

    pthread_rwlock_rdlock(&desks[desk].lock);
    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        CHECK(blocks[i] = oct_zone_malloc(desks[desk].zone, 16 + test_random_size(20 * KIB)));
        test_fill(blocks[i], 16, tag + i);
    }
    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        CHECK(oct_zone_of(blocks[i]) == desks[desk].zone && test_is_filled(blocks[i], 16, tag + i));
        if (i > 0)
            oct_free(blocks[i]);
    }
    pthread_rwlock_unlock(&desks[desk].lock);
}

static void replace_a_zone(size_t desk)
{
    pthread_rwlock_wrlock(&desks[desk].lock);
    oct_zone_destroy(desks[desk].zone);
    CHECK(desks[desk].zone = oct_zone_create(0, 0));
    pthread_rwlock_unlock(&desks[desk].lock);
}

static void work_and_replace(size_t number)
{
    (void)number;
    for (size_t i = test_scaled(4000); i > 0; i--) {
        work_at_a_desk();
        trade(KIB);
        if (i % 10 == 0)
            replace_a_zone(test_random_below(COUNT_OF(desks)));
    }
}

static void zones_are_replaced_under_busy_workers(void)
{
    for (size_t desk = 0; desk < COUNT_OF(desks); desk++) {
        pthread_rwlock_init(&desks[desk].lock, NULL);
        replace_a_zone(desk);
    }
    crowd_start(8, work_and_replace);
    crowd_join();
    CHECK_EQUAL(oct_check_heap(), 0);
    CHECK_EQUAL(stats_now().zones, 1 + COUNT_OF(desks));
    CHECK_AT_MOST(stats_now().peak_bytes, allowance(32 * MIB));
}

static void make_contiguous_zones(size_t number)
{
    (void)number;
    while (!crowd_is_leaving)
        oct_zone_destroy(oct_zone_create_with(&(struct oct_zone_config){.capacity = MIB}));
}

static void a_check_never_finds_a_half_made_zone(void)
{
    crowd_start(2, make_contiguous_zones);
    for (size_t i = test_scaled(300); i > 0; i--) {
        CHECK_EQUAL(oct_check_heap(), 0);
        usleep(100);
    }
    crowd_join();
}

static _Atomic(char *) doomed;

static void look_up_the_doomed(size_t number)
{
    (void)number;
    while (!crowd_is_leaving) {
        char *address = doomed;
        struct oct_block block;

        oct_zone_of(address);
        CHECK(!oct_block_at(address, &block) || (char *)block.start <= address);
    }
}

/* A look-up names no zone, so it may overlap the end of one. */
static void look_ups_outlive_a_contiguous_zone(void)
{
    crowd_start(4, look_up_the_doomed);
    for (size_t i = test_scaled(3000); i > 0; i--) {
        oct_zone *zone = oct_zone_create_with(
            &(struct oct_zone_config){.capacity = MIB, .flags = i % 2 ? OCT_ZONE_EXACT : 0});
        char *block = zone ? oct_zone_malloc(zone, 100 * KIB) : NULL;

        CHECK(block);
        doomed = block;
        if (i % 16 < 2)
            usleep(100); /* so that some look-ups find it */
        oct_zone_destroy(zone);
    }
    crowd_join();
    CHECK_EQUAL(oct_check_heap(), 0);
}

int main(void)
{
    RUN(a_check_never_finds_a_half_made_zone);
    RUN(look_ups_outlive_a_contiguous_zone);
    RUN(zones_are_replaced_under_busy_workers);
}
