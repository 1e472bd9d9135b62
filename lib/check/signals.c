/* Standing between the kernel and the program's idea of what a fault does. */
#include "signals.h"

#include "error.h"
#include "guard_page.h"
#include "os/os.h"
#include "stack/stack.h"

#include <errno.h>
#include <string.h>

int (*oct_plain_sigaction)(int, const struct sigaction *, struct sigaction *) = sigaction;

static atomic_uint goes_first;

/* What the program has asked for, while our handler is the kernel's: for SIGSEGV, and SIGBUS. */
static struct sigaction wishes[2];

/* The process that the wishes are of. The child of a vfork shares them, but has its own handlers.
 */
static atomic_long owner;

static void take_ownership(void)
{
    store_relaxed(owner, oct_os_process_id());
}

static struct sigaction *wish_for(int number)
{
    return &wishes[number == SIGBUS];
}

static bool has_handler(const struct sigaction *action)
{
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

/* A plain null pointer needs no words. */
static void explain(int number, const siginfo_t *info, const void *context)
{
    const mcontext_t *machine = &((const ucontext_t *)context)->uc_mcontext;

    if (info->si_addr || info->si_code == SI_KERNEL)
        oct_error_crashed(
            &(struct fault){.name = number == SIGBUS ? "SIGBUS" : "SIGSEGV",
                            .address = info->si_addr,
                            .registers = (const void *)machine,
                            .register_count = min_size(sizeof *machine / sizeof(uintptr_t), 40),
                            .stack = (const uintptr_t *)INTERRUPTED(*machine).sp},
            context);
}

/* With the default action back, the instruction faults again and the kernel ends the process. A
 * signal that was sent must be sent again. */
static void on_signal(int number, siginfo_t *info, void *context)
{
    const struct sigaction wish = *wish_for(number), plain = {.sa_handler = SIG_DFL};
    bool is_fault = info->si_code > 0;
    int saved_errno = errno;
    bool is_handled = is_fault && oct_guard_page_handles(info->si_addr, context);

    errno = saved_errno;
    if (is_handled || (!is_fault && wish.sa_handler == SIG_IGN))
        return;
    if (!has_handler(&wish)) {
        if (is_fault)
            explain(number, info, context);
        oct_plain_sigaction(number, &plain, NULL);
        if (!is_fault)
            raise(number);
        return;
    }
    if ((unsigned)wish.sa_flags & SA_RESETHAND)
        *wish_for(number) = plain;
    if (wish.sa_flags & SA_SIGINFO)
        wish.sa_sigaction(number, info, context);
    else
        wish.sa_handler(number);
}

/* glibc fills most of a mask from its stack, and stale pointers there would hide leaks. */
static void keep_wish(int number, const struct sigaction *action)
{
    struct sigaction *wish = wish_for(number);

    *wish = (struct sigaction){.sa_handler = action->sa_handler, .sa_flags = action->sa_flags};
    memcpy(&wish->sa_mask, &action->sa_mask, NSIG / 8);
}

/* Ours takes the mask and the flags of the program's handler, which it may have to call. */
static int install(int number, const struct sigaction *wish)
{
    struct sigaction ours = *wish;

    if ((wish->sa_handler != SIG_DFL && !(number == SIGSEGV && load_relaxed(goes_first))) ||
        load_relaxed(owner) != oct_os_process_id())
        return oct_plain_sigaction(number, wish, NULL);
    keep_wish(number, wish);
    ours.sa_sigaction = on_signal;
    ours.sa_flags =
        has_handler(wish) ? (int)((unsigned)wish->sa_flags & ~(unsigned)SA_RESETHAND) : SA_ONSTACK;
    ours.sa_flags |= SA_SIGINFO;
    return oct_plain_sigaction(number, &ours, NULL);
}

static struct sigaction current_wish(int number)
{
    struct sigaction action = {0};

    oct_plain_sigaction(number, NULL, &action);
    return action.sa_sigaction == on_signal ? *wish_for(number) : action;
}

void oct_crash_catch(bool first)
{
    static struct oct_fork_handlers handlers = {.child = take_ownership};
    struct sigaction wish = current_wish(SIGSEGV);

    if (!load_relaxed(owner))
        oct_at_fork(&handlers);
    take_ownership();
    if (first)
        store_relaxed(goes_first, 1);
    install(SIGSEGV, &wish);
    if (!first) {
        wish = current_wish(SIGBUS);
        install(SIGBUS, &wish);
    }
}

/* A program may have learnt of our handler from the kernel, and be putting it back. */
int oct_crash_sigaction(int number, const struct sigaction *action, struct sigaction *earlier)
{
    if (!is_crash_signal(number) || !load_relaxed(owner))
        return oct_plain_sigaction(number, action, earlier);

    struct sigaction before = current_wish(number), wish = action ? *action : before;
    if (wish.sa_sigaction == on_signal)
        wish = *wish_for(number);
    if (action && install(number, &wish) != 0)
        return -1;
    if (earlier)
        *earlier = before;
    return 0;
}
