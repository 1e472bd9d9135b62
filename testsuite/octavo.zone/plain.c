/* libc's own names on the blocks of zones. */
#include "kinds.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>

static void check_plain_calls(oct_zone *zone, enum kind kind)
{
    if (is_in_buffer(kind))
        return;
    for (size_t size = 1; size < 100000; size *= 7) {
        void *block = filled_block(zone, size);
        filled_block(zone, 1);
        CHECK_AT_MOST(size, malloc_usable_size(block));
        block = realloc(block, 5 * size);
        CHECK(owner_of(zone, block) == zone && test_is_filled(block, size, size));
        size_t live = stats_of(zone).live_blocks;
        free(block);
        CHECK_EQUAL(stats_of(zone).live_blocks, live - !ignores_frees(kind));
    }
}

static void free_and_realloc_take_a_block_of_any_zone(void)
{
    for_each_kind(check_plain_calls);
}

static void libc_grows_a_block_within_its_zone(void)
{
    static char text[5000];
    memset(text, 'x', sizeof text);
    FILE *stream = fmemopen(text, sizeof text, "r");
    oct_zone *zone = make_zone(ORDINARY);
    size_t room = 8;
    char *line = oct_zone_malloc(zone, room);
    CHECK_EQUAL(getline(&line, &room, stream), sizeof text);
    CHECK(oct_zone_of(line) == zone && oct_zone_of(strdup("")) == oct_default_zone());
}

int main(void)
{
    RUN(free_and_realloc_take_a_block_of_any_zone);
    RUN(libc_grows_a_block_within_its_zone);
}
