/* Whichever malloc the process has: the C library's, or a preloaded one. */
#include "api.h"

#include <dlfcn.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

static bool knows_sizes;

static const char *library_of(const char *function)
{
    Dl_info found;
    void *address = dlsym(RTLD_DEFAULT, function);
    return address && dladdr(address, &found) ? found.dli_fname : "the C library, linked in";
}

static const char *start(void)
{
    /* One allocator's malloc_usable_size would read rubbish in the blocks of another. */
    const char *library = library_of("malloc");
    knows_sizes = strcmp(library, library_of("malloc_usable_size")) == 0;
    return library;
}

static enum result allocate(struct block *block, const struct request *request)
{
    if (request->opcode == OP_ZERO)
        return keep_address(block, calloc(1, request->size));
    if (request->opcode != OP_ALIGN || request->alignment < sizeof(void *))
        return keep_address(block, malloc(request->size));
    void *address = NULL;
    errno = posix_memalign(&address, request->alignment, request->size);
    return keep_address(block, address);
}

static enum result resize(struct block *block, size_t size)
{
    return keep_address(block, realloc(block->address, at_least_one(size)));
}

static enum result release(struct block *block)
{
    free(block->address);
    return RESULT_OK;
}

static size_t size_of(const struct block *block)
{
    return knows_sizes ? malloc_usable_size(block->address) : block->size;
}

const struct api libc_api = {
    .name = "libc",
    .most_alignment = SIZE_MAX,
    .start = start,
    .allocate = allocate,
    .resize = resize,
    .release = release,
    .size_of = size_of,
};
