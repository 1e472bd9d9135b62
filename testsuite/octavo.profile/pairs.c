/* Pairs each way to make a block with each way to resize it, on random sizes, and compares the
 * profile with what was asked for. The argument is a file to write the profile to. At a rate of 8K,
 * a twentieth is four standard errors. */
#include "test.h"

#include <octavo.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum maker {
    MALLOC,
    CALLOC,
    ALIGNED,
    NEAR,
    GROUP,
    IN_ZONE,
    ALIGNED_IN_ZONE,
    NEAR_IN_ZONE,
    IN_CHILD,
    IN_RANGE,
    IN_EXACT_ZONE,
    MAKERS
};

enum resizer {
    NONE,
    REALLOC,
    IN_PLACE,
    TO_ZONE,
    TO_ALIGNED,
    TO_WELL_ALIGNED,
    RESIZERS
};

static void *blocks[1 << 19];

static const char *path;
static oct_zone *zone, *other;

static uint64_t profiled_bytes(void)
{
    static char line[4096];
    uint64_t sum = 0;

    CHECK_EQUAL(oct_profile_write(path), 0);

    FILE *file = fopen(path, "r");
    CHECK(file);
    while (fgets(line, sizeof line, file)) {
        char *field = strncmp(line, "site ", 5) == 0 ? line + 5 : NULL;

        for (size_t skipped = 0; field && skipped < 3; skipped++)
            field = strchr(field, ' ') + 1;
        sum += field ? strtoull(field, NULL, 10) : 0;
    }
    fclose(file);
    return sum;
}

static void *make(enum maker maker, size_t size, const void *last)
{
    void *block = NULL;

    switch (maker) {
    case MALLOC:
        return oct_malloc(size);
    case CALLOC:
        return oct_calloc(size, 1);
    case ALIGNED:
    case ALIGNED_IN_ZONE:
        return oct_zone_memalign(maker == ALIGNED ? NULL : zone, 64, size);
    case NEAR:
        return last ? oct_zone_malloc_near(NULL, last, size) : oct_malloc(size);
    case NEAR_IN_ZONE:
        return oct_zone_malloc_near(zone, last, size);
    case GROUP:
        oct_zone_malloc_group(NULL, 1, NULL, size, &block);
        return block;
    default:
        return oct_zone_malloc(zone, size);
    }
}

static void *resize(enum resizer resizer, void *block, size_t size)
{
    switch (resizer) {
    case TO_ZONE:
        return oct_zone_realloc(other, block, size);
    case TO_ALIGNED:
    case TO_WELL_ALIGNED:
        return oct_zone_realloc_aligned(NULL, block, resizer == TO_ALIGNED ? 32 : 512, size);
    default:
        return resizer == IN_PLACE && oct_resize_in_place(block, size) ? block
                                                                       : oct_realloc(block, size);
    }
}

static void try_pair(enum maker maker, enum resizer resizer, size_t longest, bool is_exact)
{
    other = oct_zone_create(0, 0);
    zone = oct_zone_create_with(
        &(struct oct_zone_config){.parent = maker == IN_CHILD ? other : NULL,
                                  .capacity = maker == IN_RANGE ? 256 * MIB : 0,
                                  .flags = maker == IN_EXACT_ZONE ? OCT_ZONE_EXACT : 0});

    uint64_t before = profiled_bytes(), asked = 0;
    size_t count = 0;
    for (; is_exact ? count < 500 : asked < 50 * MIB; count++) {
        size_t size = 16 + test_random_size(longest);
        void *block = make(maker, size, count % 8 ? blocks[count - 1] : NULL);

        for (size_t steps = resizer == NONE ? 0 : 2; block && steps > 0; steps--)
            block = resize(resizer, block, size = 1 + size / 4 + test_random_below(3 * size / 2));
        CHECK(block && count < COUNT_OF(blocks));
        blocks[count] = block;
        asked += size;
    }

    uint64_t found = profiled_bytes() - before, allowed = is_exact ? 0 : asked / 20;
    if (found > asked + allowed || found < asked - allowed)
        printf("maker %d, resizer %d, to %zu bytes: %.3f of the truth\n", maker, resizer, longest,
               (double)found / (double)asked);
    while (count > 0)
        oct_free(blocks[--count]);
    if (profiled_bytes() != before)
        printf("maker %d, resizer %d, to %zu bytes: samples remain\n", maker, resizer, longest);
    oct_zone_destroy(zone);
    oct_zone_destroy(other);
}

int main(int argc, char **argv)
{
    size_t rate = 0;

    path = argv[argc - 1];
    setvbuf(stdout, NULL, _IONBF, 0);
    oct_get_option("profile_rate", &rate);
    for (size_t pair = 0; pair < (size_t)MAKERS * RESIZERS; pair++)
        for (size_t longest = 2 * KIB; longest <= 128 * KIB; longest *= 64)
            try_pair((enum maker)(pair / RESIZERS), (enum resizer)(pair % RESIZERS), longest,
                     rate == 1);
    return 0;
}
