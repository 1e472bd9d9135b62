/* Run-time options, set by a call. */
#include "test.h"

#include <errno.h>
#include <octavo.h>

static size_t value_of(const char *name)
{
    size_t value = 0;
    CHECK_EQUAL(oct_get_option(name, &value), 0);
    return value;
}

static void sizes_take_a_suffix_in_either_case(void)
{
    static const struct {
        const char *text;
        size_t value;
    } sizes[] = {{"70000000", 70000000}, {"90000k", 90000 * KIB}, {"80000K", 80000 * KIB},
                 {"300m", 300 * MIB},    {"200M", 200 * MIB},     {"1g", GIB},
                 {"2G", 2 * GIB}};
    const volatile size_t *watched = oct_watch_option("limit");
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        CHECK_EQUAL(oct_set_option("limit", sizes[i].text), 0);
        CHECK_EQUAL(value_of("limit"), sizes[i].value);
        CHECK_EQUAL(*watched, sizes[i].value);
    }
}

static void a_bad_value_changes_nothing(void)
{
    const char *values[] = {
        "", "M", "-1", "1.5G", "12Q", "1MM", "99999999999999999999999", "99999999999G"};
    CHECK_EQUAL(oct_set_option("limit", "1G"), 0);
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        CHECK_EQUAL(oct_set_option("limit", values[i]), EINVAL);
        CHECK_EQUAL(value_of("limit"), GIB);
    }
    CHECK_EQUAL(oct_set_option("on_error", "shrug"), EINVAL);
}

static void an_unknown_name_is_refused(void)
{
    size_t value = 0;
    CHECK_EQUAL(oct_set_option("limi", "1"), EINVAL);
    CHECK_EQUAL(oct_set_option("limits", "1"), EINVAL);
    CHECK_EQUAL(oct_get_option("", &value), EINVAL);
    CHECK(oct_watch_option("colour") == NULL);
}

static void the_limit_holds_and_the_heap_recovers(void)
{
    CHECK_EQUAL(oct_set_option("limit", "16M"), 0);
    for (size_t size = 1000; size < MIB; size *= 30) {
        void *chain = NULL;
        size_t total = 0;
        for (void **block; (block = oct_malloc(size)); chain = block) {
            *block = chain;
            total += size;
            CHECK_AT_MOST(total, 16 * MIB);
        }
        CHECK_EQUAL(errno, ENOMEM);
        CHECK_AT_MOST(12 * MIB, total);
        while (chain) {
            void *next = *(void **)chain;
            oct_free(chain);
            chain = next;
        }
    }
}

/* Near the limit a cache is refilled in part, which must leave no trace of a block handed out. */
static void churn_at_the_limit_is_no_double_free(void)
{
    static void *blocks[4000];

    CHECK_EQUAL(oct_set_option("limit", "1M"), 0);
    for (int i = 0; i < 40000; i++) {
        void **slot = &blocks[test_random_below(COUNT_OF(blocks))];
        oct_free(*slot);
        *slot = oct_malloc(test_random_size(8 * KIB));
    }
    CHECK_EQUAL(oct_check_heap(), 0);
}

int main(void)
{
    RUN(sizes_take_a_suffix_in_either_case);
    RUN(a_bad_value_changes_nothing);
    RUN(an_unknown_name_is_refused);
    RUN(the_limit_holds_and_the_heap_recovers);
    RUN(churn_at_the_limit_is_no_double_free);
}
