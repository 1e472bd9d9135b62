/* A C program whose plug-in, named by the argument, is in C++. */
#include "test.h"

#include <dlfcn.h>
#include <octavo.h>
#include <stdio.h>
#include <string.h>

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

static void a_checked_call_leaves_dlerror_alone(void)
{
    char text[300];
    CHECK(!dlopen("no-such-plug-in.so", RTLD_NOW));
    const char *message = dlerror();
    snprintf(text, sizeof text, "%s", message);
    CHECK(strstr(text, "no-such-plug-in") && strcmp(strdup(message), text) == 0);
}

int main(int argc, char **argv)
{
    path = argv[argc - 1];
    RUN(its_objects_are_ours);
    RUN(a_failure_throws);
    RUN(a_checked_call_leaves_dlerror_alone);
}
