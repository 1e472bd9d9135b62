/* A case for each way that a case can end. harness.exp knows which ones must fail. */
#include "test.h"

#include <stdio.h>
#include <stdlib.h>

static void holds(void)
{
    CHECK(test_opaque_size(1));
    CHECK_EQUAL(2, 2);
    CHECK_AT_MOST(1, 2);
}

static void is_false(void)
{
    CHECK(test_opaque_size(0));
}

static void is_unequal(void)
{
    CHECK_EQUAL(1, 2);
}

static void is_greater(void)
{
    CHECK_AT_MOST(2, 1);
}

static void crashes(void)
{
    __builtin_trap();
}

static void aborts(void)
{
    fputs("farewell\n", stderr);
    abort();
}

static void declines(void)
{
    test_unsupported("a reason");
}

int main(void)
{
    RUN(holds);
    RUN(is_false);
    RUN(is_unequal);
    RUN(is_greater);
    RUN(crashes);
    RUN(aborts);
    RUN(declines);
    RUN_ABORTING(aborts, "farewell");
    RUN_ABORTING(aborts, "another message");
    RUN_ABORTING(holds, "");
}
