// Replaces the two operators that old programs do. Its blocks have a header, so free rejects them.
#include <cstdlib>
#include <new>

size_t objects_alive;

const size_t header = 16;

void *operator new(size_t size)
{
    objects_alive++;
    return static_cast<char *>(malloc(header + size)) + header;
}

void operator delete(void *object) noexcept
{
    objects_alive--;
    free(static_cast<char *>(object) - header);
}
