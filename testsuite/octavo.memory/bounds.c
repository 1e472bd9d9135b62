/* Free memory stays within the budget, and huge pages cost little, whatever the program does. */
#include "patterns.h"
#include "test.h"

#include <octavo.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static const struct pattern *pattern;
static size_t at_start;
static size_t *with_small_pages; /* NULL for a pattern that frees */

/* Descriptors take a fortieth of the heap. */
void observe(size_t live)
{
    size_t resident = test_resident_bytes();

    if (!with_small_pages)
        CHECK_AT_MOST(resident, at_start + live + live / 40 + 48 * MIB + live / 4);
    else if (*with_small_pages == 0)
        *with_small_pages = resident;
    else
        CHECK_AT_MOST(resident, *with_small_pages + *with_small_pages / 4 + 8 * MIB);
}

static void stay_within_the_budget(void)
{
    if (test_is_checking())
        test_unsupported("checking has a footprint of its own");
    /* With larger pages, those that the survivors pin are more than the budget. */
    if (strncmp(pattern->name, "thinned-", 8) == 0)
        TEST_NEED_PAGES_UP_TO(4 * KIB);
    if (strcmp(pattern->name, "drifting-sizes") == 0)
        TEST_NEED_PAGES_UP_TO(16 * KIB);
    at_start = test_resident_bytes();
    pattern->run();
}

static void waste_little_on_huge_pages(void)
{
    int status = -1;

    if (test_is_checking())
        test_unsupported("checking fills each block");
    at_start = test_resident_bytes();
    with_small_pages = mmap(NULL, KIB, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

    pid_t child = fork();
    if (child == 0) {
        CHECK_EQUAL(oct_set_option("huge_pages", "0"), 0);
        pattern->run();
        _exit(0);
    }
    CHECK(waitpid(child, &status, 0) == child && status == 0 && *with_small_pages > 0);
    pattern->run();
}

int main(void)
{
    for (pattern = freeing_patterns; pattern->name; pattern++)
        test_run(pattern->name, stay_within_the_budget, NULL);
    for (pattern = sparse_patterns; pattern->name; pattern++)
        test_run(pattern->name, waste_little_on_huge_pages, NULL);
}
