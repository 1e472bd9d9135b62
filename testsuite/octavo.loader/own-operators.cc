// A plug-in for cxx-host.c that replaces the operators. While the loader holds its lock, the
// constructor waits for a thread that allocates and makes checked calls.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <new>
#include <pthread.h>

namespace
{

const size_t header = 16;
size_t objects_alive;

void *work(void *unused)
{
    char text[32];
    snprintf(text, sizeof text, "%p", unused);
    delete new long; // NOLINT(clang-analyzer-unix.MismatchedDeallocator)
    return unused;
}

__attribute__((constructor)) void start()
{
    pthread_t thread;
    if (pthread_create(&thread, nullptr, work, nullptr) == 0)
        pthread_join(thread, nullptr);
}

} // namespace

void *operator new(size_t size)
{
    auto *block = static_cast<char *>(size < PTRDIFF_MAX ? malloc(header + size) : nullptr);
    if (block == nullptr)
        throw std::bad_alloc();
    objects_alive++;
    return block + header;
}

void operator delete(void *object) noexcept
{
    objects_alive--;
    free(static_cast<char *>(object) - header);
}

void operator delete(void *object, size_t /*size*/) noexcept
{
    operator delete(object);
}

extern "C" void *make_object()
{
    const size_t before = objects_alive;
    long *volatile passing = new long;
    delete passing;
    long *object = new long;
    return objects_alive == before + 1 ? object : nullptr;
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
