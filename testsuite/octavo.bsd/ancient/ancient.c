/* A program in the style of 4.3BSD, which had no header for these calls. */
#include "test.h"

extern char *strstr();
extern char *palloc(), *reallocf();
extern char **independent_calloc();

static void print_statistics()
{
    mstats("after sorting");
}

static void the_calls_need_no_header()
{
    char *first = palloc((char *)0, sizeof(long));
    char *second = reallocf(palloc(first, sizeof(long)), 1000 * sizeof(long));
    char **row = independent_calloc(sizeof(long), sizeof(long), (char **)0);

    CHECK(first && second && row && *row[1] == 0);
    free(first);
    free(second);
    CHECK(bulk_free(row, sizeof(long)) == 0);
    free(row);
    CHECK(strstr(test_stderr_of(print_statistics), "statistics after sorting\n"));
}

main()
{
    RUN(the_calls_need_no_header);
    return 0;
}
