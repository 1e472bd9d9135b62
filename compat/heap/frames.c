/* From calls to named frames, and which of those only pass a request on. */
#include "profile.h"
#include "stack/symbols.h"

#include <err.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define LONGEST_FUNCTION 300
#define LONGEST_GAP      3

/* These see a C++ name without its result type, template arguments and parameters. */
static const char *const usual_wrappers[] = {"*alloc",
                                             "*Alloc",
                                             "*[mM]alloc[0-9_]*",
                                             "*[cC]alloc[0-9_]*",
                                             "*[rR]ealloc[0-9_fa]*",
                                             "*[mM]alloc[A-Z]*",
                                             "*[rR]ealloc[A-Z]*",
                                             "*alloc0",
                                             "*_alloc_aligned",
                                             "*aligned_alloc*",
                                             "*memalign",
                                             "*strdup*",
                                             "*strndup",
                                             "*memdup*",
                                             "*asprintf",
                                             "*::allocate",
                                             "*::do_allocate",
                                             "*operator new*",
                                             "std::*",
                                             "__gnu_cxx::*",
                                             "octavo::*",
                                             "alloc::*",
                                             "core::*",
                                             "__rust_*",
                                             "__rdl_*",
                                             "NewPtr*",
                                             "NewHandle*",
                                             "TempNewHandle",
                                             "SetHandleSize",
                                             "SetPtrSize",
                                             "malloc_zone_*",
                                             "N[SX]Zone*"};

static const char *const wrapper_modules[] = {"liboctavo*",    "libc.so*",   "libc-[0-9]*",  "ld-*",
                                              "libstdc++.so*", "libc++.so*", "libc++abi.so*"};

static const char *const octavos_functions[] = {"oct_*", "take_sample*", "alloc_plain*",
                                                "alloc_slow*", "resize_slow*"};

static LIST(const char *) users_wrappers;
static bool has_no_wrappers;
static LIST(struct frame *) frames;

void add_wrapper(const char *pattern)
{
    if (pattern)
        *APPEND(users_wrappers) = pattern;
    else
        has_no_wrappers = true;
}

size_t frame_count(void)
{
    return frames.count;
}

const struct frame *frame_numbered(size_t number)
{
    return frames.items[number];
}

static bool matches_any(const char *const *patterns, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (fnmatch(patterns[i], name, 0) == 0)
            return true;
    return false;
}

/* "void a::b<int>::c(long) [clone .cold]" becomes "a::b::c", and "f.part.0" becomes "f". */
static void strip_name(char *bare, const char *name)
{
    static const char unnamed[] = "(anonymous namespace)::";
    size_t used = 0, depth = 0;

    for (const char *at = name; *at && (depth > 0 || *at != '.'); at++) {
        bool in_operator = used >= 8 && memcmp(bare + used - 8, "operator", 8) == 0;

        if (strncmp(at, unnamed, strlen(unnamed)) == 0)
            at += strlen(unnamed) - 1;
        else if (*at == '(' && depth == 0)
            break;
        else if (*at == '<')
            depth++;
        else if (*at == '>' && depth > 0)
            depth--;
        else if (*at == ' ' && depth == 0 && !in_operator)
            used = 0;
        else if (depth == 0)
            bare[used++] = *at;
    }
    bare[used] = '\0';
}

static const char *base_name(const char *path)
{
    return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

static bool is_wrapper(const char *function, const char *file, const char *module)
{
    char bare[LONGEST_FUNCTION];

    strip_name(bare, function);
    /* An inlined function of the C++ library may have only the last part of its name. */
    return matches_any(usual_wrappers, LENGTH_OF(usual_wrappers), bare) ||
           matches_any(wrapper_modules, LENGTH_OF(wrapper_modules), module) ||
           (file && strstr(file, "/include/c++/")) ||
           matches_any(users_wrappers.items, users_wrappers.count, bare) ||
           matches_any(users_wrappers.items, users_wrappers.count, module);
}

static int by_label(const void *a, const void *b)
{
    return ORDER((uintptr_t)((const struct frame *)a)->label,
                 (uintptr_t)((const struct frame *)b)->label);
}

static const struct frame *frame_for(const struct call *call, const struct symbol *symbol)
{
    static void *tree;
    const char *module = call->module ? base_name(call->module->path) : "";
    char function[LONGEST_FUNCTION], label[2000];

    if (symbol->function)
        oct_symbol_shorten(function, sizeof function, symbol->function);
    else
        snprintf(function, sizeof function, "%.200s%s%#" PRIx64, module, *module ? "+" : "",
                 call->offset);
    oct_symbol_format(label, sizeof label, symbol, call->module, call->offset);

    struct frame key = {.function = printable(function),
                        .file = symbol->file ? printable(symbol->file) : NULL,
                        .line = symbol->line,
                        .label = printable(label),
                        .number = frames.count,
                        .is_octavos =
                            matches_any(octavos_functions, LENGTH_OF(octavos_functions), function)};
    key.is_wrapper = !has_no_wrappers && is_wrapper(function, symbol->file, module);

    struct frame *frame = intern(&tree, &key, sizeof key, by_label);
    if (frame->number == frames.count)
        *APPEND(frames) = frame;
    return frame;
}

static void warn_about(const struct module *module)
{
    enum module_state state = oct_symbols_state(module);

    if (state == MODULE_CHANGED)
        warnx("%s has changed since the profile was taken, so its frames have no names",
              printable(module->path));
    else if (state == MODULE_MISSING && strchr(module->path, '/'))
        warnx("%s is missing, unreadable or for another machine, so its frames have no names",
              printable(module->path));
}

static int by_place(const void *a, const void *b)
{
    return compare_calls(*(struct call *const *)a, *(struct call *const *)b);
}

static void name_call(struct call *call)
{
    const struct symbol *symbols;

    call->frame_count = oct_symbols_find(call->module, call->offset, &symbols);
    call->frames = allocate(call->frame_count, sizeof(struct frame *));
    for (size_t i = 0; i < call->frame_count; i++)
        call->frames[i] = frame_for(call, &symbols[i]);
}

/* Only a static program's stacks reach into Octavo. Between its frames that can be told by name lie
 * a few that cannot. */
static size_t depth_outside_octavo(const struct site *site)
{
    size_t depth = site->depth;

    if (depth == 0 || !site->frames[depth - 1]->is_octavos)
        return depth;
    for (size_t i = depth; i-- > 1 && depth - i <= LONGEST_GAP + 1;)
        if (site->frames[i]->is_octavos)
            depth = i;
    return depth;
}

/* How the paths of the legacy layers' files begin, going by the sampler's `file`: in the source
 * tree, or in an amalgamation. */
static void format_layers_prefix(char *prefix, size_t size, const char *file)
{
    const char *tail = strstr(file, "lib/profile/sampler.c");

    snprintf(prefix, size, "%.*s%s", (int)((tail ? tail : base_name(file)) - file), file,
             tail ? "compat/" : "octavo-");
}

/* In a static program only their files tell the legacy layers' frames from the program's. */
static void look_through_layers(void)
{
    char prefix[PATH_MAX] = "";

    for (size_t i = 0; i < frames.count && !*prefix; i++)
        if (frames.items[i]->file && fnmatch("take_sample*", frames.items[i]->function, 0) == 0)
            format_layers_prefix(prefix, sizeof prefix, frames.items[i]->file);
    for (size_t i = 0; i < frames.count && *prefix; i++)
        if (frames.items[i]->file && strncmp(frames.items[i]->file, prefix, strlen(prefix)) == 0)
            frames.items[i]->is_wrapper = true;
}

/* Leaves out libc's frames around main, and Octavo's at the other end. */
static void name_site(struct site *site)
{
    size_t count = 0;

    for (size_t i = 0; i < site->call_count; i++)
        count += site->calls[i]->frame_count;
    site->frames = allocate(count, sizeof(struct frame *));
    for (size_t i = site->call_count; i-- > 0;) {
        for (size_t j = site->calls[i]->frame_count; j-- > 0;) {
            const struct frame *frame = site->calls[i]->frames[j];

            if (site->depth <= 4 && strcmp(frame->function, "main") == 0)
                site->depth = 0;
            site->frames[site->depth++] = frame;
            if (site->depth <= 3 && i > 0 && fnmatch("__libc_start_*", frame->function, 0) == 0)
                site->depth = 0;
        }
    }
    free(site->calls);
    site->depth = depth_outside_octavo(site);
    if (site->depth == 0)
        site->frames[site->depth++] =
            frame_for(&(struct call){0}, &(struct symbol){"unknown", NULL, 0});

    size_t held = site->depth;
    while (held > 0 && site->frames[held - 1]->is_wrapper)
        held--;
    site->holder = (held > 0 ? held : site->depth) - 1;
}

void name_frames(struct profile *profile)
{
    struct call **calls = profile->calls.items;

    if (calls)
        qsort(calls, profile->calls.count, sizeof(struct call *), by_place);
    for (size_t i = 0; calls && i < profile->calls.count; i++) {
        if (calls[i]->module && (i == 0 || calls[i]->module != calls[i - 1]->module))
            warn_about(calls[i]->module);
        name_call(calls[i]);
    }
    if (!has_no_wrappers)
        look_through_layers();
    for (size_t i = 0; i < profile->sites.count; i++)
        name_site(&profile->sites.items[i]);
    oct_symbols_close();
}
