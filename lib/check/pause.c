/* Finding and signalling the other threads. */
#include "pause.h"

#include "os/os.h"
#include "proc.h"
#include "signals.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

/* Ignored by default, so it does no harm if it arrives after the search. */
#define PAUSE_SIGNAL SIGURG
#define LONGEST_WAIT 1000 /* milliseconds without another thread pausing */

/* What a leaf function may use below the stack pointer. */
#ifdef __x86_64__
#define USED_BELOW_SP 128
#else
#define USED_BELOW_SP 512
#endif

static _Atomic(struct threads *) pausing;
static atomic_uint in_handler;
static struct sigaction earlier_action;

static struct thread_state *state_of(const struct threads *threads, long id)
{
    struct thread_state *all = threads->list.items;

    for (size_t i = 0; i < threads->list.count; i++)
        if (all[i].id == id)
            return &all[i];
    return NULL;
}

/* The kernel's signal frame has gaps full of stale words, so on x86-64 the registers are copied out
 * of it. Elsewhere the whole frame counts as live stack. */
static void take_registers(struct thread_state *thread, mcontext_t *machine)
{
    thread->live_from = (uintptr_t)__builtin_frame_address(0);
#if defined __x86_64__ && defined __LP64__
    greg_t *general = machine->gregs;

    memcpy(thread->registers, general, (REG_RSP + 1) * sizeof *general);
    if (machine->fpregs)
        memcpy(thread->registers + 32, machine->fpregs->_xmm, sizeof machine->fpregs->_xmm);
    thread->live_from = (uintptr_t)general[REG_RSP] - USED_BELOW_SP;
    if (thread->call.number >= 0 && general[REG_RAX] == -EINTR &&
        (uintptr_t)general[REG_RIP] == thread->call.pc &&
        (uintptr_t)general[REG_RSP] == thread->call.sp) {
        general[REG_RAX] = thread->call.number;
        general[REG_RIP] -= 2;
    }
#elif defined __aarch64__
    if (thread->call.number >= 0 && (long)machine->regs[0] == -EINTR &&
        machine->pc == thread->call.pc && machine->sp == thread->call.sp) {
        machine->regs[0] = thread->call.arguments[0];
        machine->pc -= 4;
    }
#else
    (void)machine;
#endif
}

static void hold_still(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info;
    atomic_fetch_add(&in_handler, 1);

    const struct threads *threads = atomic_load(&pausing);
    struct thread_state *own =
        threads ? state_of(threads, kernel(SYS_gettid, 0, 0, 0, 0, 0)) : NULL;
    if (own && own->takes_signal) {
        take_registers(own, &((ucontext_t *)context)->uc_mcontext);
        atomic_store(&own->is_paused, 1);
        while (atomic_load(&pausing))
            oct_os_yield(100);
    }
    atomic_fetch_sub(&in_handler, 1);
}

static void read_status(const char *line, void *context)
{
    struct thread_state *thread = context;

    if (strncmp(line, "State:\tZ", 8) == 0 ||
        (strncmp(line, "SigBlk:", 7) == 0 &&
         strtoull(line + 7, NULL, 16) >> (PAUSE_SIGNAL - 1) & 1))
        thread->takes_signal = false;
}

/* "NUMBER ARGUMENT... SP PC" for a thread in a system call. */
static void read_call(const char *line, void *context)
{
    struct thread_state *thread = context;
    char *rest;

    if (*line < '0' || *line > '9')
        return;
    thread->call.number = strtol(line, &rest, 10);
    for (size_t i = 0; i < LENGTH_OF(thread->call.arguments); i++)
        thread->call.arguments[i] = strtoul(rest, &rest, 16);
    thread->call.sp = strtoul(rest, &rest, 16);
    thread->call.pc = strtoul(rest, &rest, 16);
    thread->live_from = excess(thread->call.sp, USED_BELOW_SP);
}

static bool waits_for_signals(long call)
{
#ifdef SYS_rt_sigtimedwait_time64
    if (call == SYS_rt_sigtimedwait_time64)
        return true;
#endif
    return call == SYS_rt_sigtimedwait;
}

static void add_thread(struct threads *threads, long id)
{
    struct thread_state *thread = oct_scratch_add(&threads->list, sizeof *thread);
    size_t size;
    char path[64];

    if (!thread)
        return;
    *thread = (struct thread_state){.id = id, .takes_signal = true, .call.number = -1};
    snprintf(path, sizeof path, "/proc/self/task/%ld/status", id);
    oct_proc_each_line(path, read_status, thread);
    snprintf(path, sizeof path, "/proc/self/task/%ld/syscall", id);
    if (id != kernel(SYS_gettid, 0, 0, 0, 0, 0))
        oct_proc_each_line(path, read_call, thread);
    if (waits_for_signals(thread->call.number))
        thread->takes_signal = false;
    kernel(SYS_get_robust_list, (uintptr_t)id, (uintptr_t)&thread->descriptor, (uintptr_t)&size, 0,
           0);
    if (!thread->descriptor && id != kernel(SYS_getpid, 0, 0, 0, 0, 0))
        threads->is_complete = false;
}

static void expect_listed(struct threads *threads, long id)
{
    if (!state_of(threads, id))
        threads->is_complete = false;
}

struct directory_entry {
    uint64_t inode, offset;
    unsigned short length;
    unsigned char type;
    char name[];
};

static void each_thread(struct threads *threads, void (*visit)(struct threads *, long id))
{
    _Alignas(struct directory_entry) char entries[KIB] = "";
    long tasks = proc_open("/proc/self/task"), size;

    while ((size = kernel(SYS_getdents64, (uintptr_t)tasks, (uintptr_t)entries, sizeof entries, 0,
                          0)) > 0) {
        for (long at = 0; at < size;) {
            const struct directory_entry *entry = (void *)(entries + at);

            if (entry->name[0] != '.')
                visit(threads, strtol(entry->name, NULL, 10));
            at += entry->length;
        }
    }
    proc_close(tasks);
    threads->is_complete &= size == 0 && !threads->list.failed;
}

static bool send_signal(long id, int number)
{
    return kernel(SYS_tgkill, (uintptr_t)kernel(SYS_getpid, 0, 0, 0, 0, 0), (uintptr_t)id,
                  (uintptr_t)number, 0, 0) == 0;
}

/* A thread may end, or block the signal, before that arrives. */
static void wait_until_paused(const struct thread_state *all, size_t count)
{
    uint32_t since = oct_os_milliseconds();

    for (size_t i = 0; i < count; i++) {
        for (unsigned tries = 0;
             all[i].takes_signal && !atomic_load(&all[i].is_paused) &&
             oct_os_milliseconds() - since < LONGEST_WAIT && send_signal(all[i].id, 0);
             tries++)
            oct_os_yield(tries);
        if (atomic_load(&all[i].is_paused))
            since = oct_os_milliseconds();
    }
}

void oct_pause_threads(struct threads *threads, const void *live_from, bool spare_sleepers)
{
    struct sigaction action = {.sa_sigaction = hold_still, .sa_flags = SA_RESTART | SA_SIGINFO};
    long own_id = kernel(SYS_gettid, 0, 0, 0, 0, 0);

    *threads = (struct threads){.is_complete = true};
    each_thread(threads, add_thread);

    struct thread_state *all = threads->list.items;
    for (size_t i = 0; i < threads->list.count; i++) {
        bool is_spared = all[i].takes_signal && spare_sleepers && all[i].call.number >= 0;

        if (all[i].id == own_id)
            all[i].live_from = (uintptr_t)live_from;
        all[i].takes_signal &= all[i].id != own_id && !is_spared;
        threads->spared_some |= is_spared;
        threads->paused_some |= all[i].takes_signal;
    }
    if (threads->paused_some) {
        sigfillset(&action.sa_mask);
        atomic_store(&pausing, threads);
        oct_plain_sigaction(PAUSE_SIGNAL, &action, &earlier_action);
        for (size_t i = 0; i < threads->list.count; i++)
            if (all[i].takes_signal)
                send_signal(all[i].id, PAUSE_SIGNAL);
        wait_until_paused(all, threads->list.count);
    }
    each_thread(threads, expect_listed);
}

void oct_resume_threads(struct threads *threads)
{
    if (threads->paused_some) {
        oct_plain_sigaction(PAUSE_SIGNAL, &earlier_action, NULL);
        atomic_store(&pausing, NULL);
        for (unsigned tries = 0; atomic_load(&in_handler) > 0; tries++)
            oct_os_yield(tries);
    }
    oct_scratch_end(&threads->list);
}
