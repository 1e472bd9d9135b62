/* libc's checked calls: what they let pass, what they still compute, and their fortified forms. */
#include "faults.h"

#include <stdlib.h>

static void only_touched_bytes_count(void)
{
    char wide[64], *name = oct_malloc(4), *line = oct_malloc(8);
    catch_faults();
    memcpy(name, "leaf", 4); /* NOLINT(bugprone-not-null-terminated-result) */
    memcpy(name + 4, test_opaque(name + 100), test_opaque_size(0));
    strncpy(wide, name, 4);
    line[0] = '\0';
    strncat(line, name, 4);
    CHECK(strcmp(line, "leaf") == 0);
    CHECK_EQUAL(snprintf(line, test_opaque_size(100), "%.*s%.1s", 4, name, name), 5);
    CHECK(strcmp(line, "leafl") == 0);
    CHECK_EQUAL(snprintf(line, test_opaque_size(8), "%lld %Lg %s", 1LL, 2.0L, "and more"), 12);
    CHECK(strcmp(line, "1 2 and") == 0);
    CHECK(strcmp(strndup(name, 4), "leaf") == 0);
    CHECK_NO_FAULT();
}

static void any_pointer_into_any_block_is_checked(void)
{
    oct_zone *zone = oct_zone_create(0, 0);
    for (int round = 0; round < 3000; round++) {
        size_t size = test_random_size(3 * MIB), offset = test_random_below(size + 1);
        char *block = oct_zone_malloc(round % 2 ? zone : NULL, size);
        catch_faults();
        CHECK(oct_check_access(NULL, block + offset, size - offset, 1, "a test"));
        CHECK(!oct_check_access(NULL, block + offset, size - offset + 1, 1, "a test"));
        CHECK(!oct_check_access(NULL, block + offset, SIZE_MAX, 0, "a test"));
        oct_free(block);
        CHECK(!oct_check_access(NULL, block, 1, 0, "a test"));
    }
}

static void overread_in_a_loop(void)
{
    char copy[16], *block = oct_calloc(1, 8);
    for (size_t i = 0; i < test_opaque_size(3); i++)
        memcpy(copy, test_opaque(block), test_opaque_size(9));
}

static void a_call_site_is_reported_once(void)
{
    oct_set_option("on_error", "continue");
    oct_set_option("exit_code", "0");
    const char *report = test_stderr_of(overread_in_a_loop);
    CHECK(strstr(report, "octavo: overrun: memcpy would read 9") == report);
    CHECK(!strstr(report + 1, "octavo: overrun"));
}

#ifdef __GLIBC__
static void fortified_memcpy(void)
{
    __builtin___memcpy_chk(test_opaque(oct_malloc(8)), "123456789", test_opaque_size(9), 8);
}

static void fortified_strcat(void)
{
    char more[] = "5678";
    /* NOLINTNEXTLINE(clang-analyzer-security.insecureAPI.strcpy) */
    __builtin___strcat_chk(memcpy(oct_malloc(8), "1234", 5), test_opaque(more), 8);
}

static void fortified_sprintf(void)
{
    __builtin___sprintf_chk(test_opaque(oct_malloc(4)), 1, 4, "%zu", test_opaque_size(1000));
}

static void fortified_copy_to_the_stack(void)
{
    char small[8], large[] = "12345678";
    /* NOLINTNEXTLINE(clang-analyzer-security.insecureAPI.strcpy) */
    __builtin___strcpy_chk(test_opaque(small), test_opaque(large), sizeof small);
}
#endif

int main(void)
{
    RUN(only_touched_bytes_count);
    RUN(any_pointer_into_any_block_is_checked);
    RUN(a_call_site_is_reported_once);
#ifdef __GLIBC__
    RUN_ABORTING(fortified_memcpy, "octavo: overrun: memcpy would write 9 bytes");
    RUN_ABORTING(fortified_strcat, "octavo: overrun: strcat would write 5 bytes at offset 4");
    RUN_ABORTING(fortified_sprintf, "octavo: overrun: sprintf would write 5 bytes");
    RUN_ABORTING(fortified_copy_to_the_stack, "buffer overflow detected");
#endif
    return 0;
}
