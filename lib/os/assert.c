/* The end of a debug build whose invariants do not hold. */
#include "report.h"

#include <stdlib.h>

void oct_assertion_failed(const char *file, int line, const char *condition)
{
    oct_say("octavo: %s:%d: assertion failed: %s", file, line, condition);
    abort();
}
