// Replaces the two operators that old programs do. Its blocks have a header, so free rejects them.
#include <cstdlib>
#include <new>

#ifndef __clang__
#pragma GCC diagnostic ignored "-Wsized-deallocation"
#endif

size_t objects_alive;

const size_t header = 16;

void *operator new(size_t size)
{
    objects_alive++;
    auto *block = static_cast<char *>(malloc(header + size));
    return block + header;
}

void operator delete(void *object) noexcept
{
    objects_alive--;
    free(static_cast<char *>(object) - header);
}
