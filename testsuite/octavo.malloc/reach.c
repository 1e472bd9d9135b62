/* libc's own allocations are Octavo's. */
#include "ours.h"

#include <dirent.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void check_and_free(void *block)
{
    CHECK(is_ours(block));
    void *address = test_opaque(block);
    free(block);
    CHECK(!is_ours(address));
}

static void every_entry_point(void)
{
    void *aligned = NULL;
    CHECK_EQUAL(posix_memalign(&aligned, 64, 64), 0);
    void *blocks[] = {aligned,
                      malloc(64),
                      calloc(8, 8),
                      realloc(NULL, 64),
                      reallocarray(NULL, 8, 8),
                      aligned_alloc(64, 64),
                      memalign(64, 64),
                      valloc(64)};
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        check_and_free(blocks[i]);
}

static void strings_from_libc(void)
{
    char *text = NULL;
    CHECK_EQUAL(asprintf(&text, "%5000d", 1), 5000);
    check_and_free(text);
    check_and_free(strdup("folio"));
    check_and_free(strndup("quarto", 3));
    check_and_free(realpath("/", NULL));
}

static void libc_grows_our_block(void)
{
    static char text[20000];
    memset(text, 'x', sizeof text);
    FILE *stream = fmemopen(text, sizeof text, "r");
    size_t room = 8;
    char *line = malloc(room);
    CHECK_EQUAL(getline(&line, &room, stream), sizeof text);
    check_and_free(line);
    fclose(stream);
}

static void libc_objects(void)
{
    FILE *stream = fopen("/dev/null", "r");
    DIR *directory = opendir("/");
    CHECK(is_ours(stream) && is_ours(directory));
    fclose(stream);
    closedir(directory);
}

int main(void)
{
    RUN(every_entry_point);
    RUN(strings_from_libc);
    RUN(libc_grows_our_block);
    RUN(libc_objects);
}
