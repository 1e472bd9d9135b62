// In a program that is not position-independent, an operator's address is that of a PLT entry.
#include "test.h"

#include <memory>

namespace
{

void an_operator_is_called_by_its_address()
{
    static std::unique_ptr<void, void (*)(void *)> owner(operator new(100), operator delete);
    CHECK(test_opaque(owner.get()));
    owner.reset();
    delete static_cast<long *>(test_opaque(new long));
}

} // namespace

int main()
{
    RUN(an_operator_is_called_by_its_address);
}
