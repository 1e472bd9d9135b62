// Brings the C++ runtime into a C program, in its own scope alone.
#include <cstddef>
#include <cstdint>
#include <new>

extern "C" void *make_object()
{
    delete new long;
    return new long;
}

extern "C" bool failure_throws()
{
    volatile size_t huge = PTRDIFF_MAX;
    try {
        operator delete(operator new(huge));
        return false;
    } catch (const std::bad_alloc &) {
        return true;
    }
}
