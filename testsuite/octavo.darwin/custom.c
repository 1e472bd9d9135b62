/* Zones that the program writes itself and registers. */
#include "test.h"

#include <malloc.h>
#include <malloc/malloc.h>
#include <octavo.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Where the system keeps its own malloc, the oct_ names are the plain calls. */
#if !OCT_OVERRIDE
#define malloc(size)              oct_malloc(size)
#define realloc(block, size)      oct_realloc(block, size)
#define free(block)               oct_free(block)
#define malloc_usable_size(block) oct_malloc_usable_size(block)
#endif

enum {
    SLOTS = 8,
    SLOT_SIZE = 256
};

/* A zone of a few equal slots, which counts the calls that it gets. */
struct pool {
    malloc_zone_t table;
    char *memory;
    atomic_int used[SLOTS];
    int frees, sized_frees, destroys, locks, unlocks, renewals;
};

static struct pool *pool_of(malloc_zone_t *zone)
{
    return (struct pool *)zone;
}

static size_t pool_size(malloc_zone_t *zone, const void *block)
{
    uintptr_t offset = (uintptr_t)block - (uintptr_t)pool_of(zone)->memory;
    bool mine = offset < SLOTS * SLOT_SIZE && offset % SLOT_SIZE == 0;
    return mine && pool_of(zone)->used[offset / SLOT_SIZE] ? SLOT_SIZE : 0;
}

static void *pool_malloc(malloc_zone_t *zone, size_t size)
{
    for (size_t i = 0; size <= SLOT_SIZE && i < SLOTS; i++)
        if (!atomic_exchange(&pool_of(zone)->used[i], true))
            return pool_of(zone)->memory + i * SLOT_SIZE;
    return NULL;
}

static void pool_free(malloc_zone_t *zone, void *block)
{
    CHECK(pool_size(zone, block));
    pool_of(zone)->used[((char *)block - pool_of(zone)->memory) / SLOT_SIZE] = false;
    pool_of(zone)->frees++;
}

static void pool_free_sized(malloc_zone_t *zone, void *block, size_t size)
{
    CHECK_EQUAL(size, SLOT_SIZE);
    pool_of(zone)->sized_frees++;
    pool_free(zone, block);
}

static void *pool_realloc(malloc_zone_t *zone, void *block, size_t size)
{
    (void)zone;
    return size <= SLOT_SIZE ? block : NULL;
}

static void pool_destroy(malloc_zone_t *zone)
{
    pool_of(zone)->destroys++;
}

static void pool_lock(malloc_zone_t *zone)
{
    pool_of(zone)->locks++;
}

static void pool_unlock(malloc_zone_t *zone)
{
    pool_of(zone)->unlocks++;
}

static void pool_renew_lock(malloc_zone_t *zone)
{
    pool_of(zone)->renewals++;
}

static boolean_t pool_check(malloc_zone_t *zone)
{
    return pool_of(zone)->frees == 0;
}

static void pool_statistics(malloc_zone_t *zone, malloc_statistics_t *stats)
{
    (void)zone;
    *stats = (malloc_statistics_t){.blocks_in_use = 1000000};
}

static size_t pool_relief(malloc_zone_t *zone, size_t goal)
{
    (void)zone;
    return goal ? goal : GIB;
}

static malloc_introspection_t introspection = {
    .check = pool_check,
    .force_lock = pool_lock,
    .force_unlock = pool_unlock,
    .reinit_lock = pool_renew_lock,
    .statistics = pool_statistics,
};

static struct pool pools[3];
static _Alignas(16) char memories[COUNT_OF(pools)][SLOTS * SLOT_SIZE];

static malloc_zone_t *register_pool(size_t index, unsigned version)
{
    pools[index].memory = memories[index];
    pools[index].table = (malloc_zone_t){
        .size = pool_size,
        .malloc = pool_malloc,
        .free = pool_free,
        .realloc = pool_realloc,
        .destroy = pool_destroy,
        .zone_name = "a literal",
        .introspect = version ? &introspection : NULL,
        .version = version,
        .free_definite_size = pool_free_sized,
        .pressure_relief = pool_relief,
    };
    malloc_zone_register(&pools[index].table);
    return &pools[index].table;
}

static void check_plain_calls(malloc_zone_t *zone)
{
    void *block = malloc_zone_malloc(zone, 10);
    CHECK(malloc_zone_from_ptr(block) == zone);
    CHECK_EQUAL(malloc_size(block), SLOT_SIZE);
    CHECK_EQUAL(malloc_usable_size(block), SLOT_SIZE);
    CHECK(realloc(test_opaque(block), 100) == block && !realloc(test_opaque(block), 1000));
    free(test_opaque(block));
    CHECK(!malloc_size(block));
    CHECK_EQUAL(pool_of(zone)->frees, 1);
}

static void plain_calls_reach_the_owner(void)
{
    malloc_zone_t *old = register_pool(0, 0), *recent = register_pool(1, 6);
    check_plain_calls(old);
    check_plain_calls(recent);
    CHECK(pools[0].sized_frees == 0 && pools[1].sized_frees == 1);
}

static void a_zone_may_carve_up_a_malloc_block(void)
{
    malloc_zone_t *zones[] = {register_pool(0, 0), register_pool(1, 0), register_pool(2, 0)};
    char *arenas[] = {malloc(5000), malloc(MIB), oct_zone_malloc(oct_zone_create(0, 0), 3000)};
    const size_t offsets[] = {16, 2 * OCT_SEGMENT_SIZE, 32};
    for (size_t i = 0; i < COUNT_OF(zones); i++) {
        pools[i].memory = arenas[i] + offsets[i];
        check_plain_calls(zones[i]);
    }
}

static size_t size_must_not_be_asked(malloc_zone_t *zone, const void *block)
{
    CHECK(!zone && !block);
    return 0;
}

static void octavos_own_blocks_never_consult_a_custom_zone(void)
{
    register_pool(0, 0)->size = size_must_not_be_asked;
    malloc_zone_t *zone = malloc_create_zone(0, 0);
    for (size_t size = 1; size < MIB; size *= 4) {
        free(realloc(malloc(size), 2 * size));
        free(realloc(malloc_zone_malloc(zone, size), 2 * size));
    }
    free(NULL);
}

static void missing_members_have_fallbacks(void)
{
    malloc_zone_t *zone = register_pool(0, 0);
    void *blocks[] = {malloc_zone_malloc(zone, 1), NULL, malloc_zone_malloc(zone, 1)};
    malloc_zone_batch_free(zone, blocks, 3);
    CHECK_EQUAL(pools[0].frees, 2);
    CHECK_EQUAL(malloc_zone_batch_malloc(zone, 1, blocks, 3), 0);
    CHECK(!malloc_zone_memalign(zone, 16, 1) && malloc_zone_check(zone));
    CHECK_EQUAL(malloc_zone_pressure_relief(zone, 0), 0);
}

static void all_zones_includes_the_custom_ones(void)
{
    malloc_zone_t *zone = register_pool(0, 10);
    CHECK_AT_MOST(1000000, mstats().chunks_used);
    CHECK(malloc_zone_pressure_relief(NULL, 0) >= GIB);
    CHECK(malloc_zone_pressure_relief(NULL, GIB / 2) == GIB / 2);
    CHECK(malloc_zone_check(NULL));
    free(malloc_zone_malloc(zone, 1));
    CHECK(!malloc_zone_check(NULL) && malloc_zone_check(malloc_default_zone()));
}

static void destroying_drops_the_name_and_unregisters(void)
{
    malloc_zone_t *zone = register_pool(0, 0);
    void *block = malloc_zone_malloc(zone, 1);
    malloc_set_zone_name(zone, "first");
    malloc_set_zone_name(zone, malloc_get_zone_name(zone) + 1);
    const char *name = zone->zone_name;
    CHECK(strcmp(name, "irst") == 0);
    malloc_destroy_zone(zone);
    struct oct_block copy;
    CHECK(pools[0].destroys == 1 && !zone->zone_name && !oct_block_at(name, &copy));
    CHECK(!malloc_size(block));
}

static void register_and_unregister_twice(void)
{
    malloc_zone_t *zone = register_pool(0, 0);
    malloc_zone_register(zone);
    malloc_zone_unregister(zone);
    CHECK(!malloc_size(malloc_zone_malloc(zone, 1)));
    malloc_zone_unregister(zone);
}

static void a_repeated_call_only_logs(void)
{
    const char *log = test_stderr_of(register_and_unregister_twice);
    CHECK(strstr(log, "is already registered") && strstr(log, "is not registered"));
}

static void a_zone_can_work_its_way_to_the_front(void)
{
    malloc_zone_t *standard = malloc_default_zone(), *zone = register_pool(0, 0);
    malloc_zone_unregister(standard);
    malloc_zone_register(standard);
    vm_address_t *zones;
    unsigned count;
    CHECK_EQUAL(malloc_get_all_zones(mach_task_self(), NULL, &zones, &count), KERN_SUCCESS);
    CHECK(count == 2 && zones[0] == (vm_address_t)zone && zones[1] == (vm_address_t)standard);
    CHECK(malloc_default_zone() == zone && malloc_zone_from_ptr(malloc(1)) == standard);
    malloc_zone_unregister(zone);
    CHECK(malloc_default_zone() == standard);
}

static void fork_locks_and_unlocks_each_zone(void)
{
    register_pool(0, 8);
    register_pool(1, 9);
    pid_t child = fork();
    CHECK(pools[0].locks == 1 && pools[0].unlocks == 1 && pools[0].renewals == 0);
    CHECK(pools[1].locks == 1 && pools[1].unlocks == (child != 0));
    CHECK(pools[1].renewals == (child == 0));
    check_plain_calls(register_pool(2, 0));
    if (child == 0)
        _exit(0);
    int status = -1;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

static void *register_repeatedly(void *unused)
{
    for (int i = 0; i < 5000; i++)
        malloc_zone_unregister(register_pool(1, 0));
    return unused;
}

static void free_works_while_other_zones_come_and_go(void)
{
    malloc_zone_t *zone = register_pool(0, 0);
    pthread_t thread;
    CHECK_EQUAL(pthread_create(&thread, NULL, register_repeatedly, NULL), 0);
    for (int i = 0; i < 50000; i++)
        free(malloc_zone_malloc(zone, 1));
    pthread_join(thread, NULL);
    CHECK_EQUAL(pools[0].frees, 50000);
}

static void freeing_an_unregistered_zones_block_aborts(void)
{
    malloc_zone_t *zone = register_pool(0, 0);
    malloc_zone_unregister(zone);
    free(malloc_zone_malloc(zone, 1));
}

int main(void)
{
    RUN(plain_calls_reach_the_owner);
    RUN(a_zone_may_carve_up_a_malloc_block);
    RUN(octavos_own_blocks_never_consult_a_custom_zone);
    RUN(missing_members_have_fallbacks);
    RUN(all_zones_includes_the_custom_ones);
    RUN(destroying_drops_the_name_and_unregisters);
    RUN(a_repeated_call_only_logs);
    RUN(a_zone_can_work_its_way_to_the_front);
    RUN(fork_locks_and_unlocks_each_zone);
    RUN(free_works_while_other_zones_come_and_go);
    RUN_ABORTING(freeing_an_unregistered_zones_block_aborts, "octavo: invalid-free");
}
