/* A crash is explained and then takes its course, and a program's own handlers see no change. */
#include "test.h"

#include <octavo.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

struct node {
    struct node *volatile next;
    volatile long value;
};

static void (*crash)(void);
static int status;

static void crash_in_a_child(void)
{
    if (fork() == 0) {
        alarm(20);
        crash();
        _exit(0);
    }
    wait(&status);
}

/* x86-64 sends SIGBUS for a wild address in the frame pointer's register. */
static const char *report_of(void (*function)(void))
{
    if (test_is_under_tsan())
        test_unsupported("ThreadSanitizer handles faults itself");
    crash = function;
    const char *report = test_stderr_of(crash_in_a_child);
    CHECK(WIFSIGNALED(status) && (WTERMSIG(status) == SIGSEGV || WTERMSIG(status) == SIGBUS));
    return report;
}

static void need_invalid_poison(void)
{
    if (sizeof(void *) < 8 && test_is_emulated())
        test_unsupported("an emulator may map memory where the poison points");
}

static void follow_a_freed_link(void)
{
    struct node *volatile node = oct_calloc(1, 41);
    oct_free(node);
    node->next->value++; /* NOLINT(clang-analyzer-unix.Malloc) */
}

static void follow_a_new_link(void)
{
    struct node *volatile node = oct_malloc(3000);
    node->next->value++;
}

static void a_pointer_from_freed_memory_is_traced_to_its_block(void)
{
    need_invalid_poison();
    const char *report = report_of(follow_a_freed_link);
    CHECK(strstr(report, "octavo: use-after-free: SIG") && strstr(report, " 41 bytes"));
    CHECK(strstr(report, "\n  freed: "));
}

static void so_is_one_from_new_memory(void)
{
    need_invalid_poison();
    const char *report = report_of(follow_a_new_link);
    CHECK(strstr(report, "octavo: uninitialized: SIG") && strstr(report, " 3000 bytes"));
}

static void follow_a_truncated_pointer(void)
{
    ((struct node *)(intptr_t)(int)(intptr_t)oct_malloc(43))->value = 1;
}

static void a_truncated_pointer_is_named(void)
{
    uintptr_t sample = (uintptr_t)oct_malloc(43);
    if (sample <= UINT32_MAX || test_is_emulated())
        test_unsupported("the heap may lie below 4 GiB");
    const char *report = report_of(follow_a_truncated_pointer);
    CHECK(strstr(report, "truncated to 32 bits") && strstr(report, " 43 bytes"));
}

static void follow_null(void)
{
    ((struct node *)test_opaque(NULL))->value = 1;
}

static void send_the_signal(void)
{
    raise(SIGSEGV);
}

static void other_crashes_pass_in_silence(void)
{
    CHECK(!strstr(report_of(follow_null), "octavo"));
    CHECK(!strstr(report_of(send_the_signal), "octavo"));
}

static sigjmp_buf landing;

static void land(int number)
{
    siglongjmp(landing, number);
}

static void handle_a_fault_as_a_runtime_does(void)
{
    struct sigaction earlier;
    CHECK(sigaction(SIGSEGV, NULL, &earlier) == 0 && earlier.sa_handler == SIG_DFL);
    CHECK(signal(SIGSEGV, land) == SIG_DFL);
    if (sigsetjmp(landing, 1) == 0) {
        follow_null();
        CHECK(false);
    }
    CHECK(sigaction(SIGSEGV, NULL, &earlier) == 0 && earlier.sa_handler == land);
}

static void the_program_finds_no_handler_and_its_own_works(void)
{
    if (test_is_under_tsan())
        test_unsupported("ThreadSanitizer handles faults itself");
    handle_a_fault_as_a_runtime_does();
}

static void use_guard_pages(void)
{
    oct_set_option("guard", "page");
    oct_free(oct_malloc(1));
}

static void read_a_freed_block_beside_the_programs_handler(void)
{
    use_guard_pages();
    handle_a_fault_as_a_runtime_does();
    follow_a_freed_link();
}

/* As Python's subprocess does. */
static void a_vfork_child_resets_only_its_own_handler(void)
{
    struct sigaction earlier;
    use_guard_pages();
    signal(SIGSEGV, land);
    if (vfork() == 0) {           /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */
        signal(SIGSEGV, SIG_DFL); /* NOLINT(clang-analyzer-unix.Vfork) */
        _exit(0);
    }
    wait(NULL);
    CHECK(sigaction(SIGSEGV, NULL, &earlier) == 0 && earlier.sa_handler == land);
}

static void raise_again(int number)
{
    raise(number);
}

static void crash_with_a_one_shot_handler(void)
{
    sigaction(SIGSEGV,
              &(struct sigaction){.sa_handler = raise_again, .sa_flags = (int)SA_RESETHAND}, NULL);
    use_guard_pages();
    follow_null();
}

static void a_one_shot_handler_runs_once(void)
{
    CHECK(!strstr(report_of(crash_with_a_one_shot_handler), "octavo"));
}

static void read_a_locked_block_after_its_free(void)
{
    use_guard_pages();
    struct node *volatile node = oct_malloc(64);
    CHECK(mlock(node, 64) == 0);
    oct_free(node);
    test_opaque(node->next); /* NOLINT(clang-analyzer-unix.Malloc) */
}

static void guard_pages_open_while_the_system_refuses_all(void)
{
    use_guard_pages();
    oct_set_option("fail_system_stays", "1");
    oct_set_option("fail_system", "1");
    CHECK(!oct_malloc(256 * MIB));
}

int main(void)
{
    RUN(a_pointer_from_freed_memory_is_traced_to_its_block);
    RUN(so_is_one_from_new_memory);
    RUN(a_truncated_pointer_is_named);
    RUN(other_crashes_pass_in_silence);
    RUN(the_program_finds_no_handler_and_its_own_works);
    RUN_ABORTING(read_a_freed_block_beside_the_programs_handler, "use-after-free: the program");
    RUN(a_vfork_child_resets_only_its_own_handler);
    RUN(a_one_shot_handler_runs_once);
    RUN_ABORTING(read_a_locked_block_after_its_free, "use-after-free: the program touched");
    RUN(guard_pages_open_while_the_system_refuses_all);
    return 0;
}
