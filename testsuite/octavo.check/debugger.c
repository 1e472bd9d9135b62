/* The heap debugger's calls and options. */
#include "faults.h"

#include <errno.h>
#include <octavo-system.h>
#include <signal.h>
#include <stdlib.h>

#define NO_INLINE __attribute__((noinline))

static void *volatile described;
static oct_zone *zone;
static size_t mark, listed;

static void the_library_says_whether_it_checks(void)
{
    CHECK_EQUAL(oct_is_checking(), test_is_checking());
}

static void make_every_call(void)
{
    void *block = oct_malloc(10);
    oct_set_serial(5);
    oct_tag_block(block, "tag");
    listed = oct_block_serial(block) + (size_t)oct_describe(block) + oct_mark() +
             oct_list_since(0) + oct_list_zone(NULL) + oct_list_leaks() + oct_touch_begin(NULL) +
             oct_touch_end();
    CHECK(oct_check_access(NULL, block, 100, 1, "a test"));
}

static void the_calls_are_harmless_in_the_fast_build(void)
{
    CHECK(*test_stderr_of(make_every_call) == '\0' && listed == 0);
}

static void serials_count_up_from_where_they_are_set(void)
{
    const size_t starts[] = {1000, 7, SIZE_MAX / 2 - 5000};
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        oct_set_serial(starts[i]);
        for (size_t n = 0; n < 10000; n++) {
            char *block = oct_malloc(1 + n % 700);
            CHECK_EQUAL(oct_block_serial(block + n % 700), starts[i] + n);
            oct_free(block);
            CHECK_EQUAL(oct_block_serial(block), 0);
        }
        CHECK_EQUAL(oct_mark(), starts[i] + 10000);
    }
}

static void the_chosen_allocation_fails(void)
{
    oct_set_serial(100);
    oct_set_option("fail", "102");
    void *block = oct_malloc(1);
    CHECK(block && oct_calloc(1, 1));
    CHECK(!oct_realloc(block, 2) && errno == ENOMEM && oct_block_serial(block) == 100);
    CHECK(oct_malloc(1));
}

static void note_trap(int signal)
{
    listed += signal == SIGTRAP;
}

static void the_chosen_allocation_traps(void)
{
    signal(SIGTRAP, note_trap);
    oct_set_option("break", "5003");
    oct_set_serial(5000);
    for (size_t i = 0; i < 6; i++) {
        oct_malloc(1);
        CHECK_EQUAL(listed, i >= 3);
    }
}

static void periodic_checks_start_where_told(void)
{
    char *block = oct_malloc(10);
    block[10] = 0;
    oct_set_serial(1);
    oct_set_option("check_from", "50");
    oct_set_option("check_every", "7");
    for (int i = 0; i < 60; i++)
        oct_malloc(1);
}

static void check_the_heap(void)
{
    listed = (size_t)oct_check_heap();
}

static void a_check_on_demand_counts_faults(void)
{
    char *small = oct_malloc(10), *large = oct_malloc(10000);
    CHECK_EQUAL(oct_check_heap(), 0);
    small[10] = large[-1] = 0;
    const char *report = test_stderr_of(check_the_heap);
    CHECK(listed == 2 && strstr(report, "octavo: overrun") && strstr(report, "octavo: underrun"));
    catch_faults();
}

static void describe(void)
{
    listed = (size_t)oct_describe(described);
}

static const char *description_of(void *address)
{
    described = address;
    return test_stderr_of(describe);
}

static void any_address_can_be_described(void)
{
    char *block = oct_malloc(40);
    oct_tag_block(block, "Leaf");
    block = oct_realloc(block, 4000);
    const char *text = description_of(block + 12);
    CHECK(listed && strstr(text, "offset 12 of a block of 4000 bytes") &&
          strstr(text, "tag \"Leaf\""));
    oct_free(block);
    CHECK(strstr(description_of(block), "a freed block of 4000 bytes"));
    CHECK(strstr(description_of(&mark), "not in the heap") && !listed);
    CHECK(strstr(description_of((void *)UINTPTR_MAX), "not in the heap"));
}

NO_INLINE static void *inner_helper(size_t size)
{
    return test_opaque(oct_malloc(size));
}

NO_INLINE static void *outer_helper(void)
{
    return test_opaque(inner_helper(test_opaque_size(5)));
}

static void need_function_names(void)
{
    if (!strstr(description_of(outer_helper()), "inner_helper"))
        test_unsupported("addr2line does not read this program");
}

static void stacks_are_as_deep_as_asked(void)
{
    need_function_names();
    CHECK(strstr(description_of(outer_helper()), "test_run"));
    oct_set_option("stack", "1");
    CHECK(!strstr(description_of(outer_helper()), "outer_helper"));
    oct_set_option("stack", "2");
    const char *text = description_of(outer_helper());
    CHECK(strstr(text, "outer_helper") && !strstr(text, "test_run"));
}

NO_INLINE static void *free_in_a_helper(void *block)
{
    oct_free(block);
    return test_opaque(block); /* NOLINT(clang-analyzer-unix.Malloc) */
}

NO_INLINE static void *free_from_outside(void *block)
{
    return test_opaque(free_in_a_helper(block));
}

static void a_deeper_stack_applies_to_call_sites_already_seen(void)
{
    for (size_t i = 0; i < test_opaque_size(100); i++)
        free_from_outside(outer_helper());

    void *block = outer_helper();
    need_function_names();
    oct_set_option("stack", "2");
    CHECK(strstr(description_of(free_from_outside(block)), "free_from_outside"));
    CHECK(strstr(description_of(outer_helper()), "outer_helper"));
}

static void a_report_without_addr2line_names_the_module(void)
{
    setenv("PATH", "/nonexistent", 1);
    CHECK(strstr(description_of(oct_malloc(1)), "+0x"));
}

static void list_since_mark(void)
{
    listed = oct_list_since(mark);
}

static void list_the_zone(void)
{
    listed = oct_list_zone(zone);
}

static void lists_go_by_call_site_largest_first(void)
{
    zone = oct_zone_create(0, 0);
    oct_zone_set_name(zone, "index");
    oct_zone_malloc(zone, 1);
    mark = oct_mark();
    for (size_t i = 0; i < test_opaque_size(3); i++)
        oct_malloc(100);
    oct_zone_malloc(zone, 1000);
    oct_free(oct_malloc(5000));

    const char *text = test_stderr_of(list_since_mark);
    const char *largest = strstr(text, "\n1000 bytes in 1 block");
    CHECK(listed == 4 && largest && strstr(largest, "\n300 bytes in 3 blocks"));
    CHECK(strstr(test_stderr_of(list_the_zone), "zone \"index\": 2 blocks of 1001 bytes"));
}

static void end_touch_tracking(void)
{
    listed = oct_touch_end();
}

static void touched_blocks_are_listed(void)
{
    volatile char *blocks[10];
    if (!OCT_HAS_GUARD_PAGES)
        test_unsupported("this system has no guard pages");
    oct_set_option("guard", "page");
    zone = oct_zone_create(0, 0);
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        blocks[i] = memset(oct_zone_malloc(zone, 100 + i), 7, 100);
    for (int round = 0; round < 2; round++) {
        CHECK_EQUAL(oct_touch_begin(zone), COUNT_OF(blocks));
        CHECK(blocks[3][5] == 7 && blocks[3][6] == 7);
        blocks[8 - round][0] = 1;
        const char *text = test_stderr_of(end_touch_tracking);
        CHECK(listed == 2 && strstr(text, round ? " of 210 bytes" : " of 211 bytes"));
#ifndef __powerpc__
        CHECK(strstr(text, "\n103 bytes in 1 block") && strstr(text, "  touched:"));
        CHECK(strstr(text, round ? "\n107 bytes" : "\n108 bytes"));
#endif
    }
    CHECK(test_is_readable((const char *)blocks[0]));
    oct_zone_destroy(zone);
}

int main(void)
{
    RUN(the_library_says_whether_it_checks);
    if (!test_is_checking()) {
        RUN(the_calls_are_harmless_in_the_fast_build);
        return 0;
    }
    RUN(serials_count_up_from_where_they_are_set);
    RUN(the_chosen_allocation_fails);
    RUN(the_chosen_allocation_traps);
    RUN_ABORTING(periodic_checks_start_where_told, "overrun: the check before allocation 50 ");
    RUN(a_check_on_demand_counts_faults);
    RUN(any_address_can_be_described);
    RUN(stacks_are_as_deep_as_asked);
    RUN(a_deeper_stack_applies_to_call_sites_already_seen);
    RUN(a_report_without_addr2line_names_the_module);
    RUN(lists_go_by_call_site_largest_first);
    RUN(touched_blocks_are_listed);
    return 0;
}
