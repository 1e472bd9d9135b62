/* C++'s plain operator new, since the runtime's own would be the call site of every object. Its
 * other forms and operator delete come here, or to free, by themselves. */
#include "interpose.h"

#include <stdlib.h>

#if defined PIC && __SIZEOF_SIZE_T__ == 8
#define OPERATOR_NEW _Znwm
#elif defined PIC
#define OPERATOR_NEW _Znwj
#endif

#ifdef OPERATOR_NEW

typedef void action(void);

/* The runtime may have come with a plug-in, and be in that one's scope alone. */
static void *runtime_function(const char *name, const void *caller)
{
    void *function = dlsym(RTLD_DEFAULT, name);
    Dl_info module;

    if (!function && dladdr(caller, &module))
        function = dlsym(dlopen(module.dli_fname, RTLD_LAZY | RTLD_NOLOAD), name);
    return function;
}

static void handle_failure(const void *caller)
{
    action *(*get_handler)(void) = runtime_function("_ZSt15get_new_handlerv", caller);
    action *next = get_handler ? get_handler() : NULL;

    if (!next)
        next = runtime_function("_ZSt17__throw_bad_allocv", caller);
    if (!next)
        abort();
    next();
}

OCT_API void *OPERATOR_NEW(size_t size);

void *OPERATOR_NEW(size_t size)
{
    for (;; handle_failure(CALLER)) {
        void *block = oct_malloc_for(size, CALLER);

        if (block)
            return block;
    }
}

#endif
