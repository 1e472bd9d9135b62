/* A library to preload, as tracers and sandboxes are: its wrappers of libc's calls allocate, and so
 * does its constructor, which may run before Octavo's. */
#include <dlfcn.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

void *meddlers_block;

static void *next(const char *name)
{
    free(calloc(1, 32));
    free(malloc(1 << 20));
    return dlsym(RTLD_NEXT, name);
}

#define WRAP(type, name, parameters, ...)                                                          \
    type name parameters                                                                           \
    {                                                                                              \
        return ((__typeof__(&(name)))next(#name))(__VA_ARGS__);                                    \
    }

WRAP(char *, getenv, (const char *name), name)
WRAP(long, sysconf, (int name), name)
WRAP(int, munmap, (void *start, size_t size), start, size)
WRAP(int, madvise, (void *start, size_t size, int advice), start, size, advice)
WRAP(void *, mmap, (void *start, size_t size, int access, int flags, int file, off_t offset), start,
     size, access, flags, file, offset)
WRAP(int, open, (const char *path, int flags, ...), path, flags, 0666)

static void allocate_at_exit(void)
{
    free(malloc(100));
}

/* libc allocates for the handlers past its first 32. */
__attribute__((constructor)) static void start(void)
{
    for (int i = 0; i < 100; i++)
        atexit(allocate_at_exit);
    meddlers_block = malloc(24);
}
