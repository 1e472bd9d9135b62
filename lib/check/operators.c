/* C++'s plain operator new and delete, for the shared library. The runtime's own cost a further
 * jump or two, and would be the call site of every object. Its other forms lead to these.
 *
 * They are exported under the runtime's symbol versions, and not as the default ones. So the loader
 * finds them, but the linker and dlsym do not: a program still links the runtime, and dlsym tells
 * what would have run without them. */
#include "checked.h"
#include "core/cache.h"

#include <dlfcn.h>
#include <stdlib.h>

#ifdef PIC

#if __SIZEOF_SIZE_T__ == 8 || defined __s390__
#define SIZE_CODE "m"
#else
#define SIZE_CODE "j"
#endif

#define NEW          "_Znw" SIZE_CODE
#define DELETE       "_ZdlPv"
#define SIZED_DELETE "_ZdlPv" SIZE_CODE

/* Only the attribute survives link-time optimisation. */
#if __has_attribute(symver)
#define EXPORT_AS(function, name) OCT_API __attribute__((symver(name)))
#else
#define EXPORT_AS(function, name)                                                                  \
    __asm__(".symver " #function ", " name);                                                       \
    OCT_API __attribute__((used))
#endif

typedef void *maker(size_t size);
typedef void dropper(void *block);
typedef void sized_dropper(void *block, size_t size);

void *oct_operator_new(size_t size);
void oct_operator_delete(void *block);
void oct_operator_sized_delete(void *block, size_t size);

/* A program may have replaced any of the operators, or malloc. Then all calls are passed on. */
static struct {
    atomic_uint direct, settled;
    _Atomic(maker *) make;
    _Atomic(dropper *) drop;
    _Atomic(sized_dropper *) drop_sized; /* or NULL */
} route;

/* A failure leaves no message for the program's next dlerror. */
static void *look_up(void *scope, const char *name)
{
    void *function = dlsym(scope, name);

    if (!function)
        (void)dlerror();
    return function;
}

static const void *module_of(const void *address)
{
    Dl_info module;

    return address && dladdr(address, &module) ? module.dli_fbase : NULL;
}

/* Where C++ came with a plug-in, no operator is in sight, and the runtime's are taken for granted.
 */
static void settle_route(void)
{
    if (atomic_load_explicit(&route.settled, memory_order_acquire))
        return;

    void *make = look_up(RTLD_DEFAULT, NEW), *drop = look_up(RTLD_DEFAULT, DELETE);
    void *drop_sized = look_up(RTLD_DEFAULT, SIZED_DELETE);
    void *plain_make = look_up(RTLD_DEFAULT, "malloc"), *plain_drop = look_up(RTLD_DEFAULT, "free");
    const void *runtime = module_of(look_up(RTLD_DEFAULT, "_ZSt15get_new_handlerv"));
    const void *octavo = module_of(&route);

    store_relaxed(route.make, (maker *)(uintptr_t)(make ? make : plain_make));
    store_relaxed(route.drop, (dropper *)(uintptr_t)(drop ? drop : plain_drop));
    store_relaxed(route.drop_sized, (sized_dropper *)(uintptr_t)drop_sized);
    store_relaxed(route.direct, module_of(make) == runtime && module_of(drop) == runtime &&
                                    module_of(drop_sized) == runtime &&
                                    module_of(plain_make) == octavo &&
                                    module_of(plain_drop) == octavo);
    atomic_store_explicit(&route.settled, true, memory_order_release);
}

/* The runtime's operator tries again, calls the program's handler, and throws. */
static void *fail_as_usual(size_t size, const void *caller)
{
    void *make = look_up(RTLD_DEFAULT, NEW);
    Dl_info module;

    if (!make && dladdr(caller, &module))
        make = look_up(dlopen(module.dli_fname, RTLD_LAZY | RTLD_NOLOAD), NEW);
    if (!make)
        abort();
    return ((maker *)(uintptr_t)make)(size);
}

NO_INLINE static void *new_slow(size_t size, const void *caller)
{
    settle_route();

    void *block = !load_relaxed(route.direct) ? load_relaxed(route.make)(size)
                                              : oct_checked_malloc(size, caller);
    return LIKELY(block) ? block : fail_as_usual(size, caller);
}

EXPORT_AS(oct_operator_new, NEW "@GLIBCXX_3.4") void *oct_operator_new(size_t size)
{
    return new_slow(size, CALLER);
}

NO_INLINE static void pass_on(void *block, size_t size, bool sized)
{
    settle_route();
    if (sized && load_relaxed(route.drop_sized))
        load_relaxed(route.drop_sized)(block, size);
    else
        load_relaxed(route.drop)(block);
}

EXPORT_AS(oct_operator_delete, DELETE "@GLIBCXX_3.4") void oct_operator_delete(void *block)
{
    if (LIKELY(load_relaxed(route.direct)))
        oct_checked_free(block, CALLER);
    else
        pass_on(block, 0, false);
}

EXPORT_AS(oct_operator_sized_delete, SIZED_DELETE "@CXXABI_1.3.9")
void oct_operator_sized_delete(void *block, size_t size)
{
    if (LIKELY(load_relaxed(route.direct)))
        oct_checked_free(block, CALLER);
    else
        pass_on(block, size, true);
}

#endif
