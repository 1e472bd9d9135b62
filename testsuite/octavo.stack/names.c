/* Modules and symbols. The arguments are two plug-ins, of which it replaces the first. */
#include "stack/stack.h"
#include "stack/symbols.h"

#undef KIB
#undef MIB
#include "test.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static char **plug_ins;
static struct stack_bounds bounds;

__attribute__((noinline)) static void *take(void)
{
    return test_opaque(oct_stack_sample(&bounds, __builtin_return_address(0), 4));
}

static const char *describe(uint64_t frame, size_t inlined)
{
    static char text[300];
    const struct symbol *symbols;

    CHECK(oct_symbols_find(frame_module(frame), frame_offset(frame), &symbols) > inlined);
    oct_symbol_format(text, sizeof text, &symbols[inlined], frame_module(frame),
                      frame_offset(frame));
    return text;
}

static bool names_line(const char *text, const char *function, int line)
{
    char place[32];

    snprintf(place, sizeof place, "names.c:%d)", line);
    return strncmp(text, function, strlen(function)) == 0 && strstr(text, place);
}

static int inner_line;

ALWAYS_INLINE struct stack_trace *inner(void)
{
    return test_opaque((inner_line = __LINE__, take()));
}

static void gives_each_inlined_function_its_line(void)
{
    uint64_t frame = inner()->frames[0];

    CHECK(names_line(describe(frame, 1), __func__, __LINE__ - 2));
    CHECK(names_line(describe(frame, 0), "inner (", inner_line));
}

static uint64_t frame_in(const char *path, const char *name)
{
    void *library = dlopen(path, RTLD_NOW);

    CHECK(library);

    void *(*function)(void *(*)(void)) = (void *(*)(void *(*)(void)))dlsym(library, name);
    uint64_t frame = ((struct stack_trace *)function(take))->frames[0];
    dlclose(library);
    return frame;
}

static void names_the_module_that_was_loaded_then(void)
{
    uint64_t first = frame_in(plug_ins[0], "first"), other = frame_in(plug_ins[1], "other");

    CHECK(chdir("/") == 0);
    CHECK(strstr(describe(first, 0), "first (") && strstr(describe(first, 0), "plug-in.c:10)"));
    CHECK(strstr(describe(other, 0), "other ("));
}

static void reloading_adds_no_modules(void)
{
    for (size_t i = 0; i < 100; i++)
        frame_in(plug_ins[i % 2], i % 2 ? "other" : "first");
    CHECK(!oct_module_numbered(20));
}

static void says_that_a_file_has_changed(void)
{
    uint64_t frame = frame_in(plug_ins[0], "first");

    CHECK(rename(plug_ins[1], plug_ins[0]) == 0);
    CHECK(strstr(describe(frame, 0), "changed since") && !strstr(describe(frame, 0), "other"));
}

static void long_names_give_way(void)
{
    static const char name[] = "std::map<std::pair<int, long>, std::vector<char> >::operator<<"
                               "(std::function<void (int)> const&, unsigned long) const";
    char text[200];

    oct_symbol_shorten(text, sizeof text, name);
    CHECK(strcmp(text, name) == 0);
    oct_symbol_shorten(text, 50, name);
    CHECK(strcmp(text, "std::map<...>::operator<<(...) const") == 0);
    oct_symbol_shorten(text, 12, name);
    CHECK(strcmp(text, "std::map...") == 0);
    for (size_t room = 30; room < sizeof text; room++) {
        oct_symbol_format(text, room, &(struct symbol){name, "/a/long/way/down/to/file.cc", 42},
                          NULL, 0);
        CHECK(strlen(text) < room && strstr(text, "file.cc:42)"));
    }
}

int main(int argc, char **argv)
{
    plug_ins = argv + argc - 2;
    RUN(gives_each_inlined_function_its_line);
    RUN(names_the_module_that_was_loaded_then);
    RUN(reloading_adds_no_modules);
    RUN(says_that_a_file_has_changed);
    RUN(long_names_give_way);
    return 0;
}
