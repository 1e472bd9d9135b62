/* One zone of each kind, and the questions that zone tests ask most. */
#include "kinds.h"

#include <string.h>
#include <sys/mman.h>

static const struct {
    const char *name;
    unsigned flags;
    bool child, contiguous, in_buffer;
} kinds[KIND_COUNT] = {
    [ORDINARY] = {"ordinary", .flags = 0},
    [NO_FREE] = {"no-free", .flags = OCT_ZONE_NO_FREE},
    [CHILD] = {"child", .child = true},
    [NO_FREE_CHILD] = {"no-free child", .flags = OCT_ZONE_NO_FREE, .child = true},
    [CHILD_OF_DEFAULT] = {"child of the default zone", .child = true},
    [EXACT] = {"exact", .flags = OCT_ZONE_EXACT},
    [CONTIGUOUS] = {"contiguous", .contiguous = true},
    [CONTIGUOUS_EXACT] = {"contiguous exact", .flags = OCT_ZONE_EXACT, .contiguous = true},
    [IN_BUFFER] = {"in a buffer", .contiguous = true, .in_buffer = true},
    [IN_BUFFER_EXACT] = {"exact in a buffer", .flags = OCT_ZONE_EXACT, .contiguous = true,
                         .in_buffer = true},
    [IN_BUFFER_NO_FREE] = {"no-free in a buffer", .flags = OCT_ZONE_NO_FREE, .contiguous = true,
                           .in_buffer = true},
};

bool ignores_frees(enum kind kind)
{
    return kinds[kind].flags & OCT_ZONE_NO_FREE;
}

bool is_child(enum kind kind)
{
    return kinds[kind].child;
}

bool is_in_buffer(enum kind kind)
{
    return kinds[kind].in_buffer;
}

bool is_contiguous(enum kind kind)
{
    return kinds[kind].contiguous;
}

bool is_exact(enum kind kind)
{
    return kinds[kind].flags & OCT_ZONE_EXACT;
}

oct_zone *make_zone_with(enum kind kind, struct oct_zone_config config)
{
    config.flags = kinds[kind].flags;
    if (is_child(kind) && !config.parent)
        config.parent = kind == CHILD_OF_DEFAULT ? oct_default_zone() : oct_zone_create(0, 0);
    if (is_contiguous(kind))
        config.capacity = CAPACITY;
    if (is_in_buffer(kind) && !config.buffer) {
        config.buffer =
            mmap(NULL, CAPACITY, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        CHECK(config.buffer != MAP_FAILED);
        memset(config.buffer, 0xdb, 64 * KIB);
    }
    oct_zone *zone = oct_zone_create_with(&config);
    CHECK(zone);
    return zone;
}

oct_zone *make_zone(enum kind kind)
{
    return make_zone_with(kind, (struct oct_zone_config){0});
}

void for_each_kind(void (*check)(oct_zone *, enum kind))
{
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        fprintf(stderr, "trying a zone: %s\n", kinds[kind].name);
        oct_zone *zone = make_zone(kind);
        check(zone, kind);
        CHECK_EQUAL(oct_zone_check(zone), 0);
        oct_zone_destroy(zone);
    }
    CHECK_EQUAL(oct_check_heap(), 0);
}

void for_each_roomy(void (*check)(oct_zone *zone, const struct oct_zone_config *config))
{
    static const struct oct_zone_config configs[] = {
        {0},
        {.flags = OCT_ZONE_EXACT},
        {.capacity = ROOMY},
        {.flags = OCT_ZONE_EXACT, .capacity = ROOMY},
        {.flags = OCT_ZONE_EXACT | OCT_ZONE_PART, .capacity = ROOMY, .start_size = 256 * KIB}};
    needs_fast_layout();
    for (size_t i = 0; i < COUNT_OF(configs); i++) {
        oct_zone *zone = oct_zone_create_with(&configs[i]);
        fprintf(stderr, "trying roomy zone %zu\n", i);
        check(zone, &configs[i]);
        CHECK_EQUAL(oct_zone_check(zone), 0);
        oct_zone_destroy(zone);
    }
    CHECK_EQUAL(oct_check_heap(), 0);
}

static size_t errors;

static int count_bad_free(enum oct_error error, const void *address)
{
    CHECK(address && (error == OCT_ERROR_DOUBLE_FREE || error == OCT_ERROR_INVALID_FREE));
    errors++;
    return 1;
}

size_t bad_frees(void)
{
    size_t count = errors;
    errors = 0;
    oct_set_error_handler(count_bad_free);
    return count;
}

struct oct_zone_stats stats_of(oct_zone *zone)
{
    struct oct_zone_stats stats;
    oct_zone_get_stats(zone, &stats);
    return stats;
}

struct oct_stats heap_stats(void)
{
    struct oct_stats stats;
    oct_get_stats(&stats);
    return stats;
}

oct_zone *owner_of(oct_zone *zone, const void *address)
{
    struct oct_block block;
    bool found = oct_block_at(address, &block) || oct_zone_block_at(zone, address, &block);
    return found && block.start == address ? block.zone : NULL;
}

void *filled_block(oct_zone *zone, size_t size)
{
    void *block = oct_zone_malloc(zone, size);
    CHECK(block);
    test_fill(block, size, size);
    return block;
}

uintptr_t page_of(const void *address)
{
    return (uintptr_t)address / oct_page_size();
}

void needs_fast_layout(void)
{
    if (test_is_checking())
        test_unsupported("the checking build's guards take room");
}
