/* A C program whose plug-in, named by the argument, is in C++. */
#include "test.h"

#include <dlfcn.h>
#include <octavo.h>

static const char *path;

static uintptr_t plug_in_function(const char *name)
{
    void *plug_in = dlopen(path, RTLD_NOW | RTLD_LOCAL);

    CHECK(plug_in);
    return (uintptr_t)dlsym(plug_in, name);
}

static void its_objects_are_ours(void)
{
    CHECK(oct_zone_of(((void *(*)(void))plug_in_function("make_object"))()));
    CHECK(!dlerror());
}

static void a_failure_throws(void)
{
    CHECK(((bool (*)(void))plug_in_function("failure_throws"))());
}

int main(int argc, char **argv)
{
    path = argv[argc - 1];
    RUN(its_objects_are_ours);
    RUN(a_failure_throws);
}
