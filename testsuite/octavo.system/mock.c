#include "mock.h"

#include "filter.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <octavo.h>
#include <signal.h>
#include <stdarg.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifdef SYS_mmap2
#define SYS_MAP SYS_mmap2
#else
#define SYS_MAP SYS_mmap
#endif

#ifdef __s390__
#define MAP_TAKES_AN_ARRAY true
#else
#define MAP_TAKES_AN_ARRAY false
#endif

struct mock mock = {.missing_call = -1};

/* The error for a call that is to fail, or 0. */
static int refusal(long number, uintptr_t start, size_t size)
{
    if (number != SYS_MAP && number != SYS_munmap && number != SYS_mremap &&
        number != SYS_madvise && number != SYS_mprotect)
        return 0;
    CHECK(number != SYS_MAP || start == 0); /* no address is sure to exist on every machine */
    if (number == SYS_madvise || number == SYS_mprotect)
        mock.range_bits |= start | size;
    mock.requests++;
    if (number == mock.missing_call)
        return ENOSYS;
    if (number == SYS_MAP && mock.largest_mapping > 0 && size > mock.largest_mapping)
        return ENOMEM;
    return mock.requests >= mock.first_refused && mock.requests <= mock.last_refused ? ENOMEM : 0;
}

static long (*real_syscall)(long, ...);

static long call_or_refuse(long number, const uintptr_t *words)
{
    const uintptr_t *range = MAP_TAKES_AN_ARRAY && number == SYS_MAP ? (void *)words[0] : words;
    int error = refusal(number, range[0], range[1]);

    if (error) {
        mock.refusals++;
        errno = error;
        return -1;
    }
    if (!real_syscall)
        real_syscall = (long (*)(long, ...))dlsym(RTLD_NEXT, "syscall");
    return real_syscall(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}

#if defined __x86_64__ || defined __aarch64__

static void on_trap(int signal, siginfo_t *info, void *context)
{
    mcontext_t *state = &((ucontext_t *)context)->uc_mcontext;
#ifdef __x86_64__
    uintptr_t *r = (uintptr_t *)state->gregs, *result = &r[REG_RAX];
    uintptr_t words[] = {r[REG_RDI], r[REG_RSI], r[REG_RDX], r[REG_R10], r[REG_R8], r[REG_R9]};
#else
    uintptr_t *words = (uintptr_t *)state->regs, *result = words;
#endif
    int saved_errno = errno;
    long answer = call_or_refuse(info->si_syscall, words);

    (void)signal;
    *result = (uintptr_t)(answer == -1 ? -errno : answer);
    errno = saved_errno;
}

/* Traps the memory calls that the code of this module makes, if it is liboctavo. */
static int trap_calls_from(struct dl_phdr_info *module, size_t size, void *unused)
{
    (void)size, (void)unused;
    for (const ElfW(Phdr) *part = module->dlpi_phdr; part < module->dlpi_phdr + module->dlpi_phnum;
         part++) {
        uintptr_t start = module->dlpi_addr + part->p_vaddr;

        if (part->p_type != PT_LOAD || (uintptr_t)oct_malloc - start >= part->p_memsz)
            continue;

        const struct filter_step steps[] = {
            {FILTER_LOAD, 0, 0, FILTER_ADDRESS + 4},
            {FILTER_IF_EQUAL, 0, 10, (uint32_t)(start >> 32)},
            {FILTER_LOAD, 0, 0, FILTER_ADDRESS},
            {FILTER_IF_AT_LEAST, 0, 8, (uint32_t)start},
            {FILTER_IF_AT_LEAST, 7, 0, (uint32_t)(start + part->p_memsz)},
            {FILTER_LOAD, 0, 0, FILTER_NUMBER},
            {FILTER_IF_EQUAL, 4, 0, SYS_MAP},
            {FILTER_IF_EQUAL, 3, 0, SYS_munmap},
            {FILTER_IF_EQUAL, 2, 0, SYS_mremap},
            {FILTER_IF_EQUAL, 1, 0, SYS_madvise},
            {FILTER_IF_EQUAL, 0, 1, SYS_mprotect},
            {FILTER_RETURN, 0, 0, FILTER_TRAP},
            {FILTER_RETURN, 0, 0, FILTER_ALLOW}};
        return filter_install(steps, COUNT_OF(steps)) ? 1 : -1;
    }
    return 0;
}

void mock_start(void)
{
    real_syscall = syscall;
    sigaction(SIGSYS, &(struct sigaction){.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO}, NULL);
    if (test_is_under_tsan() || dl_iterate_phdr(trap_calls_from, NULL) != 1)
        test_unsupported("system calls cannot be trapped here");
}

#else

long syscall(long number, ...)
{
    uintptr_t words[6];
    va_list arguments;

    va_start(arguments, number);
    for (size_t i = 0; i < COUNT_OF(words); i++)
        words[i] = va_arg(arguments, uintptr_t);
    va_end(arguments);
    return call_or_refuse(number, words);
}

void mock_start(void)
{
}

#endif
