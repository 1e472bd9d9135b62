/* With _FORTIFY_SOURCE=3 the compiler holds a program to the size that it asked for. */
#include "test.h"

#include <malloc.h>
#include <octavo.h>
#include <stdlib.h>
#include <string.h>

#pragma weak oct_malloc
#pragma weak oct_malloc_usable_size

static void realloc_makes_the_slack_usable(void)
{
    char *block = malloc(test_opaque_size(33));
    uintptr_t address = (uintptr_t)test_opaque(block);
    size_t usable = malloc_usable_size(block);

    block = realloc(block, usable);
    CHECK_EQUAL((uintptr_t)test_opaque(memset(block, 1, usable)), address);
    free(block);
}

static void the_oct_names_make_no_claim_on_the_size(void)
{
    char *block = oct_malloc(test_opaque_size(33));

    CHECK(test_opaque(memset(block, 1, oct_malloc_usable_size(block))));
    free(block);
}

int main(void)
{
    RUN(realloc_makes_the_slack_usable);
    RUN(the_oct_names_make_no_claim_on_the_size);
}
