/* libc's reading calls and system calls are charged with just the bytes that they touch. */
#include "faults.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <wchar.h>

#define USE(value) test_opaque_size((size_t)(value))

/* The first must pass, and the second, which touches a byte more, must be reported. */
#define BOUNDARY(good, bad)                                                                        \
    (USE(good), CHECK_NO_FAULT(), USE(bad), CHECK(caught.count > 0),                               \
     CHECK_EQUAL(caught.error, OCT_ERROR_OVERRUN), caught.count = 0)

/* "aa...ab" with no terminator. */
static char *unterminated(size_t size)
{
    char *block = oct_malloc(size);
    memset(block, 'a', size - 1);
    block[size - 1] = 'b';
    return block;
}

static void searches_and_comparisons_stop_where_they_may(void)
{
    static char twin[2000], same[2000];
    catch_faults();
    for (size_t size = 2; size < sizeof twin - 1; size += 1 + size / 8) {
        char *block = unterminated(size);
        memset(twin, 'a', sizeof twin - 1);
        memset(same, 'a', sizeof same - 1);
        same[size - 1] = 'b';
        BOUNDARY(strnlen(block, size), strnlen(block, size + 1));
        BOUNDARY(memchr(block, 'b', test_opaque_size(size + 9)), memchr(block, 'z', size + 1));
        BOUNDARY(memcmp(block, twin, size + 1), memcmp(block, same, size + 1));
        BOUNDARY(strcmp(block, twin), strcmp(block, same));
        BOUNDARY(strncmp(same, block, size), strncmp(same, block, size + 1));
        BOUNDARY(strcasecmp(twin, block), strncasecmp(same, block, size + 1));
        BOUNDARY(strspn(block, "a"), strspn(block, "ab"));
        BOUNDARY(strchr(block, 'b'), memrchr(block, 'b', size + 1));
        BOUNDARY(strcspn(block, "b"), memmem(block, size + 1, "z", 1));
        BOUNDARY(strpbrk(block, "cb"), snprintf(NULL, 0, "%.*s", (int)size + 1, block));
        CHECK(strstr(block, "b") == block + size - 1);
        CHECK_NO_FAULT();
    }
}

static void results_are_libcs(void)
{
    char *word = strdup("Leaf"), *other = strdup("leafy");
    catch_faults();
    CHECK(strcmp(word, other) < 0 && strcmp(other, word) > 0 && strcmp(word, "Leaf") == 0);
    CHECK(strcasecmp(word, other) < 0 && strncasecmp(word, other, 4) == 0);
    CHECK(strncmp(word, other, 0) == 0 && strncmp(word, "Leaf", 100) == 0);
    CHECK(memcmp(word + 1, other + 1, 3) == 0 && memcmp(word + 1, other + 1, 4) < 0);
    CHECK(memcpy(word, test_opaque(word), test_opaque_size(5)) == word);
    CHECK_NO_FAULT();
}

static void wide_calls_count_characters(void)
{
    wchar_t *three = oct_malloc(3 * sizeof *three), copy[8];
    catch_faults();
    BOUNDARY(wcscpy(three, L"ab"), wmemcpy(copy, three, 4));
    wmemset(three, 'a', 3);
    BOUNDARY(wcsnlen(three, 3), wcsnlen(three, 4));
    BOUNDARY(wcscmp(three, L"aab"), wcscmp(three, L"aaaa"));
    BOUNDARY(wmemcmp(three, L"aabb", 4), wmemcmp(three, L"aaab", 4));
    BOUNDARY(wmemchr(three, 'a', 9), wmemchr(three, 'z', 4));
    BOUNDARY(wcsncpy(copy, three, 3), wcsncpy(copy, three, 4));
}

static void system_calls_are_checked_at_guard_pages(void)
{
    oct_set_option("guard", "page");
    static const char data[64];
    char *block = oct_calloc(1, 32), spare[64];
    struct iovec fitting[] = {{spare, 8}, {block, 32}}, longer[] = {{spare, 8}, {block, 33}};
    int ends[2];
    CHECK(socketpair(AF_UNIX, SOCK_DGRAM, 0, ends) == 0);
    catch_faults();
    BOUNDARY(write(ends[0], block, 32), send(ends[0], block, 33, 0));
    BOUNDARY(read(ends[1], block, 64), recv(ends[1], block, 64, 0));
    BOUNDARY(writev(ends[0], fitting, 2), writev(ends[0], longer, 2));
    BOUNDARY(readv(ends[1], longer, 2),
             recvmsg(ends[1], &(struct msghdr){.msg_iov = longer, .msg_iovlen = 2}, 0));

    oct_free(block);
    CHECK_NO_FAULT();
    USE(write(ends[0], data, 8));
    USE(read(ends[1], block, 8));
    CHECK_FAULT(OCT_ERROR_USE_AFTER_FREE, block);
}

static void a_wild_pointer_is_the_kernels_to_refuse(void)
{
    void *wild = test_opaque((void *)16);
    int file = open("/dev/zero", O_RDWR);
    catch_faults();
    oct_set_option("guard", "page");
    CHECK(open(wild, O_RDONLY) < 0 && errno == EFAULT);
    CHECK(read(file, wild, 8) < 0 && errno == EFAULT);
    CHECK(readv(file, wild, 2) < 0 && errno == EFAULT);
    CHECK_NO_FAULT();
}

static void open_passes_its_mode_on(void)
{
    char path[] = "/tmp/octavo-mode-XXXXXX";
    struct stat status;
    CHECK(mkstemp(path) >= 0 && unlink(path) == 0);
    umask(0);
    CHECK(fstat(open(path, O_CREAT | O_EXCL | O_WRONLY, 0541), &status) == 0 && unlink(path) == 0);
    CHECK_EQUAL(status.st_mode & 0777, 0541);
}

int main(void)
{
    RUN(searches_and_comparisons_stop_where_they_may);
    RUN(results_are_libcs);
    RUN(wide_calls_count_characters);
    RUN(system_calls_are_checked_at_guard_pages);
    RUN(a_wild_pointer_is_the_kernels_to_refuse);
    RUN(open_passes_its_mode_on);
    return 0;
}
