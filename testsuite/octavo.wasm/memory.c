/* Memory that only grows. */
#include "test.h"

#include <MacMemory.h>
#include <octavo.h>

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static size_t top(void)
{
    return (size_t)sbrk(0);
}

/* The bound is that of doc/platforms.md. */
static void the_mac_heap_takes_memory_as_it_fills(void)
{
    size_t before = top();
    if (test_is_checking())
        test_unsupported("checking has a footprint of its own");
    CHECK_AT_MOST(200 * MIB, FreeMem());
    for (size_t used = 0; used < 100 * MIB; used += 40 * KIB) {
        CHECK_AT_MOST(top() - before, 2 * used + 5 * MIB);
        memset(*NewHandle(20 * KIB), 1, 20 * KIB);
        memset(NewPtr(20 * KIB), 1, 20 * KIB);
    }
}

static void the_mac_heap_is_still_finite(void)
{
    size_t count = 0;
    CHECK_EQUAL(oct_set_option("mac_heap", "8M"), 0);
    while (NewHandle(100 * KIB))
        count++;
    CHECK(MemError() == memFullErr && count >= 75 && count <= 81);
}

static void freed_memory_is_used_again_for_other_sizes(void)
{
    static void *blocks[20 * MIB / 64];
    size_t before = top();
    if (test_is_checking())
        test_unsupported("the quarantine holds freed blocks");
    for (size_t size = 64; size <= 4 * MIB; size *= 4) {
        for (size_t i = 0; i < 20 * MIB / size; i++)
            blocks[i] = memset(oct_malloc(size), 1, size);
        for (size_t i = 0; i < 20 * MIB / size; i++)
            oct_free(blocks[i]);
        CHECK_AT_MOST(top() - before, 40 * MIB);
    }
}

static void a_request_past_the_greatest_memory_fails(void)
{
    CHECK(!oct_malloc(2047 * MIB) && oct_malloc(100) && malloc(100));
}

int main(void)
{
    RUN(the_mac_heap_takes_memory_as_it_fills);
    RUN(the_mac_heap_is_still_finite);
    RUN(freed_memory_is_used_again_for_other_sizes);
    RUN(a_request_past_the_greatest_memory_fails);
    return 0;
}
