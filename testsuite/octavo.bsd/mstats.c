/* Succeeds if mstats is the expected one, after the headers that the driver has included. */
#if defined(EXPECT_NEXT)
#define IS_EXPECTED (mstats() == 1)
#elif defined(EXPECT_DARWIN)
#define IS_EXPECTED (malloc_zone_malloc(malloc_default_zone(), 100) && mstats().bytes_used >= 100)
#else
#include <octavo-bsd.h>
#define IS_EXPECTED (mstats("label") == 0)
#endif

int main(void)
{
    return !IS_EXPECTED;
}
