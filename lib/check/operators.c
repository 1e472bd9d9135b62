/* C++'s operators new and delete, which must be used in matching pairs.
 *
 * The library exports none, so every call binds as it would without Octavo. At start-up, if all the
 * operators are the C++ runtime's and malloc is ours, the loaded modules' calls of them are pointed
 * at the functions here. All other calls reach the plain malloc and free, which match anything: a
 * plug-in, or a module with private operators, is never blamed. */
#include "error.h"
#include "imports.h"
#include "interpose.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#ifdef PIC

/* How size_t, std::align_val_t and std::nothrow_t are mangled. */
#if __SIZEOF_SIZE_T__ == 8 || defined __s390__
#define SIZE "m"
#else
#define SIZE "j"
#endif
#define ALIGN   "St11align_val_t"
#define NOTHROW "RKSt9nothrow_t"

#define NO_SIZE SIZE_MAX

static void defer_mismatch(const void *block, const char *remark)
{
    struct view view;
    enum finding finding;
    struct lock *lock = oct_view_lock(NULL, block, &view, &finding);

    if (view.state == STATE_LIVE)
        oct_error_defer(OCT_ERROR_MISMATCH, &view, block, "was given", remark);
    lock_switch(lock, NULL);
}

NO_INLINE static void report_mismatch(void *block, enum maker its, enum maker maker, size_t size,
                                      const void *caller)
{
    static const char *const names[][2] = {
        [MAKER_MALLOC] = {"malloc", "free"},
        [MAKER_NEW] = {"new", "delete"},
        [MAKER_NEW_ARRAY] = {"new[]", "delete[]"},
        [MAKER_ALIGNED_NEW] = {"aligned new", "aligned delete"},
        [MAKER_ALIGNED_NEW_ARRAY] = {"aligned new[]", "aligned delete[]"}};
    char remark[64];

    if (its != maker)
        snprintf(remark, sizeof remark, ", which came from %s", names[its][0]);
    else
        snprintf(remark, sizeof remark, ", as an object of %zu", size);
    defer_mismatch(block, remark);
    report_deferred_errors((struct call){names[maker][1], caller});
}

ALWAYS_INLINE void compare(void *block, uint32_t history, size_t its_size, enum maker maker,
                           size_t size, const void *caller)
{
    enum maker its = oct_history_maker(history);

    if (UNLIKELY(its != MAKER_ANY && (its != maker || (size != NO_SIZE && size != its_size))))
        report_mismatch(block, its, maker, size, caller);
}

NO_INLINE static void compare_padded(void *block, enum maker maker, size_t size, const void *caller)
{
    struct view view;

    if (oct_view_lock_free(block, &view) && view.state == STATE_LIVE && view.start == block)
        compare(block, view.history, view.size, maker, size, caller);
}

/* A block that does not match is freed all the same, if the program goes on. The free is a tail
 * call, which shortens the walk of the stack. */
ALWAYS_INLINE void release(void *block, enum maker maker, size_t size, const void *caller)
{
    uintptr_t array = shadow_array_at(block);

    if (LIKELY(array)) {
        uint32_t bits = load_relaxed(slot_shadow(array, block)->bits);

        if (state_in(bits) == STATE_LIVE &&
            offset_in(block, class_size(shadow_array_shift(array))) == 0)
            compare(block, history_in(bits), detail_in(bits), maker, size, caller);
    } else if (block) {
        compare_padded(block, maker, size, caller);
    }
    oct_checked_free(block, caller);
}

/* One line for each form: its function here, its symbol, its further parameters, and its work. */
/* clang-format off */
#define EACH_NEW(X, word, code, maker, aligned_maker)                                              \
    X(word, code SIZE, (size_t size), (size), maker, 0)                                            \
    X(word##_nothrow, code SIZE NOTHROW, (size_t size, void *tag), (size, tag), maker, 0)          \
    X(word##_aligned, code SIZE ALIGN, (size_t size, size_t to), (size, to), aligned_maker, to)    \
    X(word##_aligned_nothrow, code SIZE ALIGN NOTHROW, (size_t size, size_t to, void *tag),        \
      (size, to, tag), aligned_maker, to)
#define EACH_DELETE(X, word, code, maker, aligned_maker)                                           \
    X(word, code "Pv", (void *block), maker, NO_SIZE)                                              \
    X(word##_sized, code "Pv" SIZE, (void *block, size_t size), maker, size)                       \
    X(word##_aligned, code "Pv" ALIGN, (void *block), aligned_maker, NO_SIZE)                      \
    X(word##_sized_aligned, code "Pv" SIZE ALIGN, (void *block, size_t size), aligned_maker, size)
#define EACH_OPERATOR(NEW, DELETE)                                                                 \
    EACH_NEW(NEW, new_one, "_Znw", MAKER_NEW, MAKER_ALIGNED_NEW)                                   \
    EACH_NEW(NEW, new_array, "_Zna", MAKER_NEW_ARRAY, MAKER_ALIGNED_NEW_ARRAY)                     \
    EACH_DELETE(DELETE, delete_one, "_Zdl", MAKER_NEW, MAKER_ALIGNED_NEW)                          \
    EACH_DELETE(DELETE, delete_array, "_Zda", MAKER_NEW_ARRAY, MAKER_ALIGNED_NEW_ARRAY)
/* clang-format on */

ALWAYS_INLINE void *make(size_t size, size_t alignment, enum maker maker, const void *caller)
{
    if (maker < MAKER_ALIGNED_NEW)
        return oct_checked_malloc_as(size, maker, caller, RECORDED_STACK(caller));
    return is_power_of_two(alignment)
               ? oct_checked_alloc_as(&(struct request){.size = size, .alignment = alignment},
                                      maker, (struct call){"new", caller})
               : NULL;
}

/* After a failure the runtime's operator tries again, calls the program's handler, and throws. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are lists. */
#define DEFINE_NEW(function, symbol, parameters, arguments, maker, alignment)                      \
    static void *runtime_##function;                                                               \
    static void *function parameters                                                               \
    {                                                                                              \
        void *block = make(size, alignment, maker, CALLER);                                        \
        return LIKELY(block) ? block                                                               \
                             : ((__typeof__(&function))(uintptr_t)runtime_##function)arguments;    \
    }
#define DEFINE_DELETE(function, symbol, parameters, maker, size)                                   \
    static void *runtime_##function;                                                               \
    static void function parameters                                                                \
    {                                                                                              \
        release(block, maker, size, CALLER);                                                       \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

EACH_OPERATOR(DEFINE_NEW, DEFINE_DELETE)

static void *strict_malloc(size_t size)
{
    return oct_checked_malloc_as(size, MAKER_MALLOC, CALLER, RECORDED_STACK(CALLER));
}

static void strict_free(void *block)
{
    release(block, MAKER_MALLOC, NO_SIZE, CALLER);
}

#define LIST(function, symbol, ...) {symbol, (import_target *)(function), &runtime_##function},

static const struct {
    const char *symbol;
    import_target *ours;
    void **runtimes;
} operators[] = {EACH_OPERATOR(LIST, LIST)};

static bool is_runtime(const char *path)
{
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;

    return strstr(name, "libstdc++.so") == name || strstr(name, "libc++.so") == name ||
           strstr(name, "libc++abi.so") == name;
}

static int stop_at_runtime(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size, (void)context;
    return is_runtime(module->dlpi_name);
}

static bool all_are_the_runtimes(void)
{
    for (size_t i = 0; i < LENGTH_OF(operators); i++) {
        Dl_info module;

        *operators[i].runtimes = dlsym(RTLD_DEFAULT, operators[i].symbol);
        if (!dladdr(*operators[i].runtimes, &module) || !is_runtime(module.dli_fname))
            return false;
    }
    return true;
}

struct uses {
    bool new_one, delete_one;
};

static import_target *choose_operator(const char *symbol, void *context)
{
    struct uses *uses = context;

    if (strncmp(symbol, "_Zn", 3) != 0 && strncmp(symbol, "_Zd", 3) != 0)
        return NULL;
    for (size_t i = 0; i < LENGTH_OF(operators); i++) {
        if (strcmp(symbol, operators[i].symbol) == 0) {
            uses->new_one |= operators[i].ours == (import_target *)new_one;
            uses->delete_one |= operators[i].ours == (import_target *)delete_one ||
                                operators[i].ours == (import_target *)delete_one_sized;
            return operators[i].ours;
        }
    }
    return NULL;
}

/* A module that does not import new may have a private one that calls malloc; so too with delete
 * and free. */
static import_target *choose_strict(const char *symbol, void *context)
{
    const struct uses *uses = context;

    if (uses->new_one && strcmp(symbol, "malloc") == 0)
        return (import_target *)strict_malloc;
    return uses->delete_one && strcmp(symbol, "free") == 0 ? (import_target *)strict_free : NULL;
}

/* The runtime's own new[] calls its new, which must therefore match anything. */
static int rebind(struct dl_phdr_info *module, size_t size, void *context)
{
    struct uses uses = {0};

    (void)size, (void)context;
    if (!is_runtime(module->dlpi_name))
        oct_imports_rebind(module, choose_operator, &uses);
    if (uses.new_one && uses.delete_one)
        oct_imports_rebind(module, choose_strict, &uses);
    return 0;
}

void oct_operators_start(void)
{
    if (dl_iterate_phdr(stop_at_runtime, NULL) && oct_interpose_owns("malloc") &&
        oct_interpose_owns("free") && oct_interpose_owns("aligned_alloc") && all_are_the_runtimes())
        dl_iterate_phdr(rebind, NULL);
}

#endif
