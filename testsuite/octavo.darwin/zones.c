/* Darwin's calls on the zones that Octavo makes. */
#include "test.h"

#include <errno.h>
#include <malloc/malloc.h>
#include <octavo.h>
#include <string.h>

static void check_blocks(malloc_zone_t *zone)
{
    for (size_t size = 0; size < 200000; size = size * 5 + 3) {
        char *block = malloc_zone_malloc(zone, size);
        CHECK(block && (uintptr_t)block % 16 == 0 && malloc_zone_from_ptr(block) == zone);
        size_t usable = malloc_size(block);
        CHECK(usable >= size && usable > 0 && zone->size(zone, block) == usable);
        CHECK(zone->claimed_address(zone, block));
        test_fill(block, usable, 1);
        CHECK(!malloc_size(block + 1) && !malloc_zone_from_ptr(block + 1));

        block = malloc_zone_realloc(zone, block, 3 * usable);
        CHECK(malloc_zone_from_ptr(block) == zone && test_is_filled(block, usable, 1));
        malloc_zone_free(zone, block);
        CHECK(!malloc_size(block) && !malloc_zone_from_ptr(block) && !zone->size(zone, block));

        block = malloc_zone_calloc(zone, 3, size);
        CHECK(block && test_is_zero(block, 3 * size));
        block = malloc_zone_realloc(zone, block, 0);
        CHECK(malloc_size(block) > 0);
        zone->free_definite_size(zone, block, malloc_size(block));
        CHECK(!malloc_size(block));
    }
    malloc_zone_free(zone, NULL);
    CHECK(!malloc_zone_malloc(zone, SIZE_MAX) && !malloc_zone_calloc(zone, SIZE_MAX / 2 + 2, 2));
}

/* An optimised program calls the header's inline copies, unless it goes through a pointer. */
static void the_librarys_own_functions_do_the_same(void)
{
    void *(*volatile allocate)(malloc_zone_t *, size_t) = malloc_zone_malloc;
    void (*volatile release)(malloc_zone_t *, void *) = malloc_zone_free;
    malloc_zone_t *zone = malloc_create_zone(0, 0);
    void *block = allocate(zone, 10);
    CHECK(malloc_zone_from_ptr(block) == zone);
    release(zone, block);
    CHECK(!malloc_size(block));
}

static void only_a_live_blocks_start_has_a_size_and_a_zone(void)
{
    check_blocks(malloc_default_zone());
    check_blocks(malloc_create_zone(0, 0));
    check_blocks(malloc_default_purgeable_zone());
}

static void a_zone_claims_no_other_address(void)
{
    malloc_zone_t *zone = malloc_create_zone(0, 0), *standard = malloc_default_zone();
    void *foreign[] = {NULL, &zone, (void *)8, (void *)UINTPTR_MAX};
    for (size_t i = 0; i < COUNT_OF(foreign); i++) {
        CHECK(!malloc_size(foreign[i]) && !malloc_zone_from_ptr(foreign[i]));
        CHECK(!zone->size(zone, foreign[i]) && !standard->claimed_address(standard, foreign[i]));
    }
    CHECK(!zone->size(zone, malloc_zone_malloc(standard, 10)));
    CHECK(!standard->size(standard, malloc_zone_malloc(zone, 10)));
    CHECK_EQUAL(zone->version, 10);
}

static void aligned_blocks_are_aligned(void)
{
    malloc_zone_t *zone = malloc_create_zone(0, 0);
    for (size_t alignment = sizeof(void *); alignment <= MIB; alignment *= 2) {
        void *block = malloc_zone_memalign(zone, alignment, 100);
        CHECK((uintptr_t)block % alignment == 0 && malloc_zone_from_ptr(block) == zone);
    }
    CHECK(!malloc_zone_memalign(zone, sizeof(void *) / 2, 100));
    CHECK(!malloc_zone_memalign(zone, 0, 100) && !malloc_zone_memalign(zone, 48, 100));
    for (int round = 0; round < 3; round++) {
        void *block = malloc_zone_valloc(zone, 3000);
        CHECK(block && (uintptr_t)block % vm_page_size == 0 && test_is_zero(block, 3000));
        malloc_zone_free(zone, memset(block, 0xff, 3000));
    }
}

static void good_sizes_never_shrink(void)
{
    malloc_zone_t *zone = malloc_default_zone();
    for (size_t size = 1; size < 100000; size = size * 3 / 2 + 1) {
        CHECK_EQUAL(malloc_good_size(size), malloc_size(malloc_zone_malloc(zone, size)));
        CHECK_EQUAL(malloc_good_size(size), zone->introspect->good_size(zone, size));
    }
    CHECK(malloc_good_size(SIZE_MAX - 5) >= SIZE_MAX - 5);
}

static void a_zones_good_size_is_its_own(void)
{
    malloc_zone_t *zone = malloc_create_zone(0, 0);
    for (size_t size = 1; size < 3 * MIB; size = size * 5 / 4 + 1) {
        size_t good = zone->introspect->good_size(zone, size);
        CHECK_EQUAL(good, malloc_size(malloc_zone_malloc(zone, size)));
    }
    CHECK_AT_MOST(zone->introspect->good_size(zone, 130), (129 | (OCT_SMALLEST_BLOCK - 1)) + 1);
}

static void a_batch_is_ordinary_blocks(void)
{
    malloc_zone_t *zone = malloc_create_zone(0, 0);
    void *blocks[500];
    CHECK_EQUAL(malloc_zone_batch_malloc(zone, 48, blocks, 500), 500);
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        CHECK(zone->size(zone, blocks[i]) >= 48);
    oct_zone *native = oct_zone_of(blocks[0]);
    malloc_zone_free(zone, blocks[7]);
    blocks[7] = NULL;
    malloc_zone_batch_free(zone, blocks, 500);
    malloc_statistics_t stats;
    malloc_zone_statistics(zone, &stats);
    CHECK_EQUAL(stats.blocks_in_use, 0);

    oct_zone_set_limit(native, 1000);
    unsigned made = malloc_zone_batch_malloc(zone, 48, blocks, 500);
    CHECK(made > 0 && made <= 1000 / 48);
}

static void names_are_copied(void)
{
    CHECK(strcmp(malloc_get_zone_name(malloc_default_zone()), "DefaultMallocZone") == 0);
    malloc_zone_t *zones[] = {malloc_create_zone(0, 0), malloc_default_zone()};
    CHECK(!malloc_get_zone_name(zones[0]));
    for (size_t z = 0; z < COUNT_OF(zones); z++) {
        char name[] = "parser";
        malloc_set_zone_name(zones[z], name);
        name[0] = 'x';
        CHECK(strcmp(malloc_get_zone_name(zones[z]), "parser") == 0);
        CHECK(strcmp(zones[z]->zone_name, "parser") == 0);
        malloc_set_zone_name(zones[z], NULL);
        CHECK(!malloc_get_zone_name(zones[z]) && !zones[z]->zone_name);
    }
}

static void destroying_a_zone_frees_its_blocks(void)
{
    size_t zones = oct_zone_list(NULL, 0);
    malloc_zone_t *zone = malloc_create_zone(MIB, 0);
    void *small = malloc_zone_malloc(zone, 10), *large = malloc_zone_malloc(zone, MIB);
    malloc_destroy_zone(zone);
    CHECK(!malloc_size(small) && !malloc_size(large));
    CHECK(!malloc_create_zone(SIZE_MAX - 4096, 0));
    CHECK_EQUAL(oct_zone_list(NULL, 0), zones);
}

static void a_native_zone_gets_a_handle_and_keeps_its_extra_bytes(void)
{
    const struct oct_zone_config configs[] = {{.extra = 0}, {.extra = 24}, {.capacity = MIB}};
    for (size_t i = 0; i < COUNT_OF(configs); i++) {
        oct_zone *native = oct_zone_create_with(&configs[i]);
        oct_zone_set_name(native, "native");
        void *block = oct_zone_malloc(native, 10);
        malloc_zone_t *zone = malloc_zone_from_ptr(block);
        CHECK(zone && malloc_zone_from_ptr(block) == zone);
        CHECK(strcmp(malloc_get_zone_name(zone), "native") == 0);

        void *extra = oct_zone_extra(native, 24);
        CHECK(!extra || test_is_zero(extra, 24));
        test_fill(extra, extra ? 24 : 0, 1);
        CHECK(oct_zone_of(malloc_zone_malloc(zone, 10)) == native);
        malloc_destroy_zone(zone);
        CHECK(!malloc_size(block));
    }
}

static void *(*unpatched_malloc)(malloc_zone_t *, size_t);
static size_t bytes_seen;

static void *counting_malloc(malloc_zone_t *zone, size_t size)
{
    bytes_seen += size;
    return unpatched_malloc(zone, size);
}

static void a_patched_member_serves_its_zone_alone(void)
{
    malloc_zone_t *zone = malloc_default_zone();
    unpatched_malloc = zone->malloc;
    zone->malloc = counting_malloc;
    CHECK(malloc_zone_malloc(zone, 10) && malloc_zone_malloc(malloc_create_zone(0, 0), 100));
    CHECK_EQUAL(bytes_seen, 10);
}

static void an_empty_block_is_still_ours(void)
{
    malloc_zone_t *zone = malloc_default_zone();
    void *block = oct_malloc(0);
    CHECK(malloc_size(block) > 0 && zone->size(zone, block) == malloc_size(block));
    CHECK(malloc_size(oct_zone_malloc(oct_zone_create(0, 0), 0)) > 0);
}

static void print_two_messages(void)
{
    errno = EDOM;
    malloc_printf("%s %d\n", "short", 1);
    malloc_printf("%2000d\n", 2);
    CHECK_EQUAL(errno, EDOM);
}

static void messages_go_to_standard_error_whole(void)
{
    const char *text = test_stderr_of(print_two_messages);
    CHECK(strncmp(text, "short 1\n ", 9) == 0 && strcmp(text + 8 + 1998, " 2\n") == 0);
}

static void purgeable_blocks_are_never_purged(void)
{
    malloc_zone_t *zone = malloc_default_purgeable_zone();
    CHECK(zone == malloc_default_purgeable_zone() && zone != malloc_default_zone());
    void *block = malloc_zone_malloc(zone, MIB);
    test_fill(block, MIB, 1);
    malloc_make_purgeable(block);
    malloc_zone_pressure_relief(NULL, 0);
    CHECK(malloc_make_nonpurgeable(block) == 0 && test_is_filled(block, MIB, 1));
}

static void reallocf_comes_with_stdlib(void)
{
    void *block = reallocf(NULL, 100);
    CHECK(block && !reallocf(block, test_opaque_size(SIZE_MAX)) && errno == ENOMEM);
    CHECK(!malloc_size(block));
}

int main(void)
{
    RUN(the_librarys_own_functions_do_the_same);
    RUN(only_a_live_blocks_start_has_a_size_and_a_zone);
    RUN(a_zone_claims_no_other_address);
    RUN(aligned_blocks_are_aligned);
    RUN(good_sizes_never_shrink);
    RUN(a_zones_good_size_is_its_own);
    RUN(a_batch_is_ordinary_blocks);
    RUN(names_are_copied);
    RUN(destroying_a_zone_frees_its_blocks);
    RUN(a_native_zone_gets_a_handle_and_keeps_its_extra_bytes);
    RUN(a_patched_member_serves_its_zone_alone);
    RUN(an_empty_block_is_still_ours);
    RUN(messages_go_to_standard_error_whole);
    RUN(purgeable_blocks_are_never_purged);
    RUN(reallocf_comes_with_stdlib);
}
