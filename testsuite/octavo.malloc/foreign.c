/* Blocks from the system's malloc, such as a plug-in loaded with RTLD_DEEPBIND makes, go back
 * to it. */
#include "ours.h"

#include <dlfcn.h>
#include <malloc.h>
#include <stdlib.h>

#ifdef __GLIBC__
#include <gnu/lib-names.h>

static void *from_libc(const char *name)
{
    if (test_is_static())
        test_unsupported("a static program has one malloc");
    void *function = dlsym(dlopen(LIBC_SO, RTLD_LAZY), name);
    CHECK(function);
    return function;
}

static void *foreign_block(size_t size)
{
    void *block = ((void *(*)(size_t))from_libc("malloc"))(size);
    CHECK(block && !is_ours(block));
    test_fill(block, size, size);
    return block;
}

static size_t foreign_bytes(void)
{
    struct mallinfo2 info = ((struct mallinfo2(*)(void))from_libc("mallinfo2"))();
    return info.uordblks + info.hblkhd;
}

/* glibc maps the second by itself. Both are too large for its thread cache, which counts as in
 * use. */
static const size_t sizes[] = {5000, 40 * MIB};

static void free_hands_it_back(void)
{
    free(foreign_block(100));
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        size_t before = foreign_bytes();
        void *block = foreign_block(sizes[i]);
        CHECK_AT_MOST(sizes[i], malloc_usable_size(block));
        free(block);
        CHECK_EQUAL(foreign_bytes(), before);
    }
}

static void realloc_keeps_its_contents(void)
{
    free(foreign_block(100));
    size_t before = foreign_bytes();
    void *block = realloc(foreign_block(5000), 50000);
    CHECK(block && test_is_filled(block, 5000, 5000));
    free(block);
    CHECK_EQUAL(foreign_bytes(), before);
}

static void an_unmapped_address_is_still_reported(void)
{
    free(foreign_block(100));
    free(test_opaque((void *)(uintptr_t)4096));
}
#else
static void free_hands_it_back(void)
{
    test_unsupported("only glibc keeps its malloc beside a replacement");
}

static void realloc_keeps_its_contents(void)
{
    free_hands_it_back();
}

static void an_unmapped_address_is_still_reported(void)
{
    free_hands_it_back();
}
#endif

int main(void)
{
    RUN(free_hands_it_back);
    RUN(realloc_keeps_its_contents);
    RUN_ABORTING(an_unmapped_address_is_still_reported, "octavo: invalid-free");
}
