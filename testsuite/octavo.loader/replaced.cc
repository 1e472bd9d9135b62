// A program's own operator new and delete get every call, from whichever form and library.
#include "test.h"

#include <new>
#include <string>

extern size_t objects_alive; // in replacement.cc

namespace
{

void every_form_reaches_the_replacement()
{
    const size_t before = objects_alive;
    void *plain = operator new(24), *sized = operator new(24), *array = operator new[](24);
    {
        std::string made_by_the_runtime;
        made_by_the_runtime.resize(test_opaque_size(100));
        CHECK_EQUAL(objects_alive, before + 4);
    }
    operator delete(test_opaque(plain));
    operator delete(test_opaque(sized), 24);
    operator delete[](test_opaque(array));
    CHECK_EQUAL(objects_alive, before);
}

} // namespace

int main()
{
    RUN(every_form_reaches_the_replacement);
}
