/* Faults, call stacks and names for the POSIX back end. */
#include "code.h"

#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unwind.h>

#ifdef __APPLE__
#include <mach-o/loader.h>
#include <sys/ucontext.h>
#define MACHINE_STATE(context) (*(context)->uc_mcontext)
#else
#include <link.h>
#include <ucontext.h>
#define MACHINE_STATE(context) ((context)->uc_mcontext)
#endif

/* ---- Faults. macOS raises SIGBUS for a closed page. ---- */

static fault_handler *our_handler;
static struct sigaction earlier_actions[2];

/* What is not ours goes to the program's earlier handler, or else ends the process. */
static void on_signal(int number, siginfo_t *info, void *context)
{
    const struct sigaction *earlier = &earlier_actions[number == SIGBUS];
    bool is_fault = info->si_code > 0 && info->si_code != SI_USER && info->si_code != SI_QUEUE;
    bool has_handler = earlier->sa_handler != SIG_DFL && earlier->sa_handler != SIG_IGN;
    const ucontext_t *state = context;
    const struct fault fault = {.name = number == SIGBUS ? "SIGBUS" : "SIGSEGV",
                                .address = info->si_addr,
                                .registers = (const void *)&MACHINE_STATE(state),
                                .register_count =
                                    min_size(sizeof MACHINE_STATE(state) / sizeof(uintptr_t), 40),
                                .stack = (const void *)&MACHINE_STATE(state),
                                .trampoline = (uintptr_t)OCT_CALLER};
    int saved_errno = errno;
    bool is_handled = is_fault && our_handler(&fault, false);

    errno = saved_errno;
    if (is_handled || (!is_fault && earlier->sa_handler == SIG_IGN))
        return;
    if (has_handler && earlier->sa_flags & SA_SIGINFO) {
        earlier->sa_sigaction(number, info, context);
    } else if (has_handler) {
        earlier->sa_handler(number);
    } else {
        if (is_fault)
            our_handler(&fault, true);
        signal(number, SIG_DFL);
        raise(number);
    }
}

static void catch_signal(int number, bool first)
{
    struct sigaction action;

    sigaction(number, NULL, &action);
    if (action.sa_sigaction == on_signal || (!first && action.sa_handler != SIG_DFL))
        return;
    earlier_actions[number == SIGBUS] = action;
    action.sa_sigaction = on_signal;
    action.sa_flags |= SA_SIGINFO | SA_ONSTACK;
    sigaction(number, &action, NULL);
}

void oct_os_catch_faults(fault_handler *handler, bool first)
{
    our_handler = handler;
    catch_signal(SIGSEGV, first);
    catch_signal(SIGBUS, first);
}

/* ---- Call stacks ---- */

struct backtrace {
    uintptr_t *next, *end;
};

/* An interrupted instruction is made to look like a call, by an address just past its start. */
static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context, void *argument)
{
    struct backtrace *backtrace = argument;
    int was_interrupted = 0;
    uintptr_t address = _Unwind_GetIPInfo(context, &was_interrupted);

    if (address == 0 || backtrace->next == backtrace->end)
        return _URC_END_OF_STACK;
    *backtrace->next++ = address + (was_interrupted != 0);
    return _URC_NO_REASON;
}

size_t oct_os_backtrace(uintptr_t *addresses, size_t room)
{
    struct backtrace backtrace = {addresses, addresses + room};

    _Unwind_Backtrace(add_frame, &backtrace);
    return (size_t)(backtrace.next - addresses);
}

/* Where a module's file says that its header lies. */
static uintptr_t preferred_address(const void *header)
{
#ifdef __APPLE__
    return ((const struct mach_header *)header)->filetype == MH_EXECUTE ? (uintptr_t)1 << 32 : 0;
#else
    return ((const ElfW(Ehdr) *)header)->e_type == ET_EXEC ? (uintptr_t)header : 0;
#endif
}

bool oct_os_module_at(uintptr_t instruction, char *path, size_t room, uintptr_t *base)
{
    Dl_info module;

    if (!dladdr((const void *)instruction, &module) || !module.dli_fname)
        return false;

    char *whole = realpath(module.dli_fname, NULL);
    snprintf(path, room, "%s", whole ? whole : module.dli_fname);
    free(whole);
    *base = (uintptr_t)module.dli_fbase - preferred_address(module.dli_fbase);
    return true;
}

const char *oct_os_function_at(const char *path, uintptr_t base, uint64_t offset)
{
    Dl_info module;

    (void)path;
    return dladdr((const void *)(base + (uintptr_t)offset), &module) ? module.dli_sname : NULL;
}
