// Objects pass to and from private-operators.cc, which is no mismatch.
#include "test.h"

long *make_in_library();
void drop_in_library(const long *object);

namespace
{

void objects_cross_between_two_runtimes()
{
    long *made = make_in_library();
    CHECK(made);
    delete made;
    drop_in_library(new long);
}

} // namespace

int main()
{
    RUN(objects_cross_between_two_runtimes);
}
