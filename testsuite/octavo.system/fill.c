/* fill SIZE [-v|-d MEBIBYTES]: starts afresh under that ulimit. Allocates blocks of SIZE until
 * there is no memory, and frees them; twice. In between, it grows one block as far as it will go.
 * Prints whose malloc it ran on, and the two counts. */
#include "test.h"

#include <errno.h>
#include <octavo.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#pragma weak oct_check_heap

static size_t fill_and_free(size_t size)
{
    void **chain = NULL;
    size_t count = 0;

    for (void **block; (block = malloc(size)); chain = block, count++)
        *block = chain;
    CHECK_EQUAL(errno, ENOMEM);
    for (size_t i = 0; i < count; i++) {
        void **next = *chain;

        free(chain);
        chain = next;
    }
    CHECK(!chain && (!oct_check_heap || oct_check_heap() == 0));
    return count;
}

static void grow_and_free(void)
{
    void *block = NULL, *grown;

    for (size_t size = MIB; (grown = realloc(block, size)); size += size / 4)
        block = grown;
    CHECK_EQUAL(errno, ENOMEM);
    free(block);
}

int main(int argc, char **argv)
{
    if (argc == 4) {
        rlim_t bytes = (rlim_t)strtoul(argv[3], NULL, 10) * MIB;

        CHECK_EQUAL(
            setrlimit(argv[2][1] == 'v' ? RLIMIT_AS : RLIMIT_DATA, &(struct rlimit){bytes, bytes}),
            0);
        execl(argv[0], argv[0], argv[1], (char *)NULL);
    }
    CHECK_EQUAL(argc, 2);

    size_t size = strtoul(argv[1], NULL, 10), first = fill_and_free(size);
    grow_and_free();
    printf("%s %zu %zu\n", oct_check_heap ? "octavo" : "libc", first, fill_and_free(size));
}
