/* Random calls on zones of every kind, compared with a model of who owns which block. Each thread
 * has a world of its own; the default zone is the only one that they share. */
#include "kinds.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>

enum {
    ZONES = 12,
    BLOCKS = 600,
    LARGEST = 40000,
    GROUP = 5
};

struct zone {
    oct_zone *native; /* NULL while the slot is empty */
    enum kind kind;
    struct zone *parent;
    size_t limit;
    void *buffer;
};

struct block {
    char *start; /* NULL while the slot is empty */
    size_t size, tag;
    struct zone *zone;
};

/* The first zone is the default one. */
static _Thread_local struct zone zones[ZONES];
static _Thread_local struct block blocks[BLOCKS];

static void verify(const struct block *block)
{
    struct oct_block found;
    CHECK(oct_zone_block_at(block->zone->native, block->start, &found));
    CHECK(found.start == block->start && found.zone == block->zone->native);
    CHECK_AT_MOST(block->size, found.size);
    CHECK(block->zone->buffer || oct_zone_of(block->start) == found.zone);
    CHECK(test_is_filled(block->start, block->size, block->tag));
}

static void record(struct block *block, struct zone *zone, void *start, size_t size)
{
    if (!start) {
        CHECK(zone->limit || is_contiguous(zone->kind));
        return;
    }
    CHECK_EQUAL((uintptr_t)start % 16, 0);
    *block = (struct block){start, size, (size_t)test_random(), zone};
    test_fill(start, size, block->tag);
}

static void release(struct block *block)
{
    if (!block->start)
        return;
    verify(block);
    if (block->zone->buffer || test_random() % 2)
        oct_zone_free(block->zone->native, block->start);
    else
        oct_free(block->start);
    block->start = NULL;
}

static void allocate_group(struct block *first, struct zone *zone)
{
    size_t sizes[GROUP], count = 0;
    void *starts[GROUP];
    for (; count < GROUP && first + count < blocks + BLOCKS; count++) {
        release(first + count);
        sizes[count] = test_random_size(LARGEST / 4);
    }
    bool made = oct_zone_malloc_group(zone->native, count, sizes, 0, starts);
    for (size_t i = 0; i < count; i++)
        record(first + i, zone, made ? starts[i] : NULL, sizes[i]);
}

static void allocate(struct block *block, struct zone *zone)
{
    size_t size = test_random_size(LARGEST), alignment = (size_t)1 << test_random_below(15);
    const struct block *neighbour = &blocks[test_random_below(BLOCKS)];
    void *start;
    switch (test_random_below(10)) {
    case 0:
        start = oct_zone_calloc(zone->native, 1, size);
        CHECK(!start || test_is_zero(start, size));
        break;
    case 1:
        start = oct_zone_memalign(zone->native, alignment, size);
        CHECK_EQUAL((uintptr_t)start % alignment, 0);
        break;
    case 2:
    case 3:
        zone = neighbour->start ? neighbour->zone : zone;
        start = oct_zone_malloc_near(zone->native, neighbour->start, size);
        break;
    case 4:
        allocate_group(block, zone);
        return;
    default:
        start = oct_zone_malloc(zone->native, size);
    }
    record(block, zone, start, size);
}

static void resize(struct block *block, struct zone *zone)
{
    size_t size = 1 + test_random_size(LARGEST);
    char *start;
    verify(block);
    if (block->zone->buffer || test_random() % 2) {
        zone = block->zone;
        start = zone->buffer ? oct_zone_realloc(zone->native, block->start, size)
                             : oct_realloc(block->start, size);
    } else {
        start = oct_zone_realloc(zone->native, block->start, size);
        zone = start == block->start ? block->zone : zone;
    }
    CHECK(!start || test_is_filled(start, size < block->size ? size : block->size, block->tag));
    record(block, zone, start, size);
}

static void create(struct zone *zone)
{
    enum kind kind = (enum kind)test_random_below(KIND_COUNT);
    struct zone *parent = &zones[test_random_below(ZONES)];
    if (kind == CHILD_OF_DEFAULT || !parent->native || parent->kind != ORDINARY)
        parent = zones;
    /* Ordinary zones are the commonest, to give children parents. */
    if (test_random_below(4) == 0)
        kind = ORDINARY;

    *zone = (struct zone){.kind = kind, .parent = is_child(kind) ? parent : NULL};
    zone->limit = test_random_below(4) ? 0 : test_random_size(MIB);
    if (is_in_buffer(kind))
        zone->buffer =
            mmap(NULL, CAPACITY, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    struct oct_zone_config config = {.limit = zone->limit, .buffer = zone->buffer};
    config.start_size = test_random_size(100000);
    config.step = test_random_size(100000);
    config.parent = zone->parent ? parent->native : NULL;
    zone->native = make_zone_with(kind, config);
}

/* Passes the zone's blocks and children to `heir`, or forgets them. */
static void bequeath(const struct zone *zone, struct zone *heir)
{
    for (struct block *block = blocks; block < blocks + BLOCKS; block++) {
        if (block->start && block->zone == zone) {
            block->zone = heir;
            block->start = heir ? block->start : NULL;
        }
    }
    for (struct zone *child = zones; child < zones + ZONES; child++) {
        if (!child->native || child->parent != zone)
            continue;
        child->parent = heir;
        if (!heir) {
            bequeath(child, NULL);
            child->native = NULL;
        }
    }
}

static void destroy(struct zone *zone)
{
    oct_zone_destroy(zone->native);
    bequeath(zone, NULL);
    if (zone->buffer)
        munmap(zone->buffer, CAPACITY);
    zone->native = NULL;
}

struct ignored {
    void *starts[8 * BLOCKS];
    size_t count;
};

static int note_if_released(const struct oct_block *found, void *context)
{
    struct ignored *ignored = context;
    for (const struct block *block = blocks; block < blocks + BLOCKS; block++)
        if (block->start == found->start)
            return 0;
    CHECK(ignored->count < COUNT_OF(ignored->starts));
    ignored->starts[ignored->count++] = found->start;
    return 0;
}

/* The blocks whose frees the zone ignored are live in its heir, and are freed there. */
static void merge(struct zone *zone)
{
    struct ignored ignored;
    ignored.count = 0;
    oct_zone_walk(zone->native, note_if_released, &ignored);
    CHECK(ignores_frees(zone->kind) || ignored.count == 0);

    /* A merge may take the heir past its limit. */
    struct zone *heir = zone->parent ? zone->parent : zones;
    oct_zone_set_limit(heir->native, heir->limit = 0);
    CHECK_EQUAL(oct_zone_merge(zone->native), 0);
    for (size_t i = 0; i < ignored.count; i++)
        oct_free(ignored.starts[i]);
    bequeath(zone, heir);
    zone->native = NULL;
}

static void end_or_reset(struct zone *zone)
{
    size_t choice = test_random_below(3);
    if (choice == 0) {
        oct_zone_reset(zone->native);
        bequeath(zone, NULL);
    } else if (choice == 1 && !is_exact(zone->kind) && !is_contiguous(zone->kind)) {
        merge(zone);
    } else {
        destroy(zone);
    }
}

static int add_footprint(const struct oct_block *block, void *total)
{
    *(size_t *)total += block->footprint;
    return 0;
}

static void audit(const struct zone *zone)
{
    size_t count = 0, walked = 0;
    for (const struct block *block = blocks; block < blocks + BLOCKS; block++) {
        if (block->start && block->zone == zone) {
            verify(block);
            count++;
        }
    }
    if (zone == zones)
        return;
    struct oct_zone_stats stats = stats_of(zone->native);
    CHECK_EQUAL(oct_zone_check(zone->native), 0);
    CHECK_EQUAL(oct_zone_walk(zone->native, add_footprint, &walked), 0);
    CHECK_EQUAL(stats.live_bytes, walked);
    CHECK(ignores_frees(zone->kind) ? stats.live_blocks >= count : stats.live_blocks == count);
    CHECK(!zone->limit || stats.live_bytes <= zone->limit);
    CHECK(oct_zone_parent(zone->native) == (zone->parent ? zone->parent->native : NULL));
}

static void step(void)
{
    struct zone *zone = &zones[test_random_below(ZONES)];
    struct block *block = &blocks[test_random_below(BLOCKS)];
    size_t choice = test_random_below(1000);
    if (!zone->native)
        create(zone);
    else if (choice < 8 && zone != zones)
        end_or_reset(zone);
    else if (choice < 16)
        audit(zone);
    else if (!block->start)
        allocate(block, zone);
    else if (choice < 400)
        resize(block, zone);
    else
        release(block);
}

static void *run_world(void *seed)
{
    test_seed((uintptr_t)seed);
    zones[0] = (struct zone){.native = oct_default_zone(), .kind = ORDINARY};
    for (int i = 0; i < 8000; i++)
        step();
    for (struct zone *zone = zones + 1; zone < zones + ZONES; zone++) {
        if (zone->native) {
            audit(zone);
            destroy(zone);
        }
    }
    for (struct block *block = blocks; block < blocks + BLOCKS; block++)
        release(block);
    return NULL;
}

/* ZONE_WORLDS=N in the environment makes a longer run. */
static uintptr_t world_count(void)
{
    const char *text = getenv("ZONE_WORLDS");
    return text ? strtoul(text, NULL, 10) : 4;
}

static void one_thread_agrees_with_the_model(void)
{
    struct oct_stats before = heap_stats();
    for (uintptr_t seed = 1; seed <= world_count(); seed++) {
        run_world((void *)seed);
        CHECK_EQUAL(oct_check_heap(), 0);
        CHECK_EQUAL(heap_stats().zones, before.zones);
        CHECK_EQUAL(heap_stats().live_bytes, before.live_bytes);
    }
}

static void several_threads_agree_with_the_model(void)
{
    pthread_t threads[4];
    for (uintptr_t seed = 0; seed < world_count(); seed += COUNT_OF(threads)) {
        for (size_t i = 0; i < COUNT_OF(threads); i++)
            CHECK_EQUAL(pthread_create(&threads[i], NULL, run_world, (void *)~(seed + i)), 0);
        for (size_t i = 0; i < COUNT_OF(threads); i++)
            pthread_join(threads[i], NULL);
        CHECK_EQUAL(oct_check_heap(), 0);
    }
}

int main(void)
{
    RUN(one_thread_agrees_with_the_model);
    RUN(several_threads_agree_with_the_model);
}
