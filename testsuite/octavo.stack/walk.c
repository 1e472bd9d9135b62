/* The stack walker, against return addresses that each function notes for itself. */
#include "stack/stack.h"

#undef KIB
#undef MIB
#include "test.h"

#include <alloca.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define OUT_OF_LINE __attribute__((noinline))

/* Elsewhere nothing describes the frame that the kernel makes. ThreadSanitizer adds frames. */
#if (defined __x86_64__ || defined __i386__) && defined __GLIBC__ && !defined __SANITIZE_THREAD__
#define CROSSES_SIGNALS 1
#else
#define CROSSES_SIGNALS 0
#endif

static _Thread_local const void *noted[4 * MOST_FRAMES];
static _Thread_local size_t noted_count;
static _Thread_local struct stack_bounds bounds;
static bool has_threads;

#define ENTER() (noted[noted_count++] = __builtin_return_address(0))
#define LEAVE() (noted_count--)

static uintptr_t return_address_of(uint64_t frame)
{
    return (uintptr_t)frame_offset(frame) + 1 +
           (frame_module(frame) ? frame_module(frame)->base : 0);
}

OUT_OF_LINE static struct stack_trace *take(size_t depth)
{
    struct stack_trace *stack = STACK_OF(__builtin_return_address(0), depth);
    struct stack_trace *sampled = oct_stack_sample(&bounds, __builtin_return_address(0), depth);
    struct stack_trace *again = STACK_OF(__builtin_return_address(0), depth);

    CHECK(sampled->hash == stack->hash && again->hash == stack->hash);
    CHECK(has_threads || (sampled == stack && again == stack));
    CHECK_EQUAL(return_address_of(stack->frames[0]), (uintptr_t)__builtin_return_address(0));
    return stack;
}

static void check_against_notes(const struct stack_trace *stack, size_t depth)
{
    CHECK_AT_MOST(stack->depth, depth);
    CHECK_AT_MOST(min_size(depth, noted_count + 1), stack->depth);
    for (size_t i = 1; i < depth && i <= noted_count; i++)
        CHECK_EQUAL(return_address_of(stack->frames[i]), (uintptr_t)noted[noted_count - i]);
}

OUT_OF_LINE static void bottom(void)
{
    size_t depth = 1 + test_random_below(40);

    ENTER();
    check_against_notes(take(depth), depth);
    LEAVE();
}

static void (*next_function(size_t left))(size_t);

#define DEFINE_FRAME(name, ...)                                                                    \
    OUT_OF_LINE static void name(size_t left)                                                      \
    {                                                                                              \
        __VA_ARGS__;                                                                               \
        ENTER();                                                                                   \
        test_opaque(room);                                                                         \
        if (left > 0)                                                                              \
            next_function(left)(left - 1);                                                         \
        else                                                                                       \
            bottom();                                                                              \
        LEAVE();                                                                                   \
    }

DEFINE_FRAME(bare, void *room = NULL)
DEFINE_FRAME(small, char room[200])
DEFINE_FRAME(large, char room[9000])
DEFINE_FRAME(vast, char room[70000])
DEFINE_FRAME(varying, void *room = alloca(test_random_below(3000) + 1))
DEFINE_FRAME(realigned, _Alignas(256) char room[64])
DEFINE_FRAME(realigned_and_varying, _Alignas(256) char room[64]; test_opaque(alloca(left + 1)))

static void (*next_function(size_t left))(size_t)
{
    static void (*const functions[])(size_t) = {
        bare, small, large, varying, realigned, realigned_and_varying, vast};

    return functions[test_random_below(COUNT_OF(functions) - (left > 2))];
}

static void follows_frames_of_every_shape(void)
{
    for (size_t i = 0; i < test_scaled(20000); i++)
        bare(test_random_below(12));
}

static void *walk_on_thread(void *seed)
{
    test_seed((uintptr_t)seed);
    for (size_t i = 0; i < test_scaled(4000); i++)
        bare(test_random_below(12));
    return NULL;
}

static void threads_learn_at_once(void)
{
    pthread_t threads[4];
    pthread_attr_t attributes;

    has_threads = true;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, MIB);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        CHECK(pthread_create(&threads[i], &attributes, walk_on_thread, (void *)(i + 1)) == 0);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        pthread_join(threads[i], NULL);
}

static void a_caller_that_is_not_there_stands_alone(void)
{
    struct stack_trace *stack = STACK_OF((void *)0x1234, 8);

    CHECK_EQUAL(stack->depth, 1);
    CHECK(!frame_module(stack->frames[0]));
    CHECK_EQUAL(return_address_of(stack->frames[0]), 0x1234);
}

static sigjmp_buf escape;
static struct stack_trace *at_fault, *in_handler;

static void on_fault(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info;
    at_fault = oct_stack_interrupted(context, 8);
    in_handler = take(8);
    siglongjmp(escape, 1);
}

OUT_OF_LINE static void store_to_null(void)
{
    ENTER();
    *(volatile int *)test_opaque(NULL) = 1;
    LEAVE();
}

static void starts_at_a_fault_from_a_signal_stack(void)
{
    static char room[64 * KIB];

    sigaltstack(&(stack_t){.ss_sp = room, .ss_size = sizeof room}, NULL);
    sigaction(SIGSEGV,
              &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK},
              NULL);
    ENTER();
    if (!sigsetjmp(escape, 1))
        store_to_null();
    check_against_notes(at_fault, 8);
    CHECK(return_address_of(at_fault->frames[0]) - (uintptr_t)store_to_null < 400);
    if (CROSSES_SIGNALS)
        CHECK(in_handler->depth > 3 && in_handler->frames[2] == at_fault->frames[0] &&
              in_handler->frames[3] == at_fault->frames[1]);
}

#ifdef __GLIBC__
static const void *large_frames_return;

OUT_OF_LINE static void note_return(void)
{
    large_frames_return = __builtin_return_address(0);
}

OUT_OF_LINE static void with_large_frame(void)
{
    char room[3000];

    test_opaque(room);
    note_return();
    test_opaque(room);
}

static void run_coroutine(void)
{
    for (size_t i = 0; i < 200; i++)
        bare(test_random_below(3));
}

/* Hand-made stacks end in rubbish. This one claims frames that lie in the closed page above it. */
static void stays_within_a_coroutines_stack(void)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE), size = MIB;
    char *room =
        mmap(NULL, size + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ucontext_t back, coroutine;

    CHECK(mprotect(room + size, page, PROT_NONE) == 0);
    CHECK(getcontext(&coroutine) == 0);
    coroutine.uc_stack = (stack_t){.ss_sp = room, .ss_size = size};
    coroutine.uc_link = &back;
    makecontext(&coroutine, run_coroutine, 0);
    CHECK(swapcontext(&back, &coroutine) == 0);

    with_large_frame();
    for (const void **word = (const void **)room; (char *)word < room + size; word++)
        *word = large_frames_return;
    for (size_t below = 16; below < 20000; below += 16) {
        uintptr_t pc = (uintptr_t)large_frames_return, sp = (uintptr_t)room + size - below;

        CHECK_AT_MOST(oct_stack_from(pc, sp, sp, pc, 64)->depth, 64);
    }
}
#endif

/* Registers and stack words that are all wrong: any readable place, any code address. */
static void survives_rubbish(void)
{
    uintptr_t words[512],
        codes[] = {(uintptr_t)varying, (uintptr_t)vast,  (uintptr_t)realigned_and_varying,
                   (uintptr_t)qsort,   (uintptr_t)words, 0};

    for (size_t round = 0; round < test_scaled(3000); round++) {
        for (size_t i = 0; i < COUNT_OF(words); i++)
            words[i] =
                codes[test_random_below(COUNT_OF(codes))] + test_random_size(i % 8 ? 200 : GIB);
        CHECK(oct_stack_from(words[1], (uintptr_t)words, words[2], words[1], 16)->depth >= 1);
    }
}

int main(void)
{
    RUN(follows_frames_of_every_shape);
    RUN(threads_learn_at_once);
    RUN(a_caller_that_is_not_there_stands_alone);
    RUN(starts_at_a_fault_from_a_signal_stack);
#ifdef __GLIBC__
    RUN(stays_within_a_coroutines_stack);
#endif
    RUN(survives_rubbish);
    return 0;
}
