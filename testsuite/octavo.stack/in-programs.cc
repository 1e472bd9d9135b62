// Stacks that the checker and the profiler take inside awkward programs. The arguments are two
// plug-ins of one shape.
#include "test.h"

#include <octavo.h>

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <execinfo.h>
#include <stdexcept>
#include <thread>
#include <unistd.h>

extern "C" void __register_frame(void *frames);

static char **plug_ins;
static void *block;

static void *allocate()
{
    return test_opaque(malloc(10));
}

static void *allocate_through(const char *path, const char *name)
{
    void *library = dlopen(path, RTLD_NOW);
    CHECK(library);
    auto function = reinterpret_cast<void *(*)(void *(*)())>(dlsym(library, name));
    void *blocks[3];
    for (void *&each : blocks)
        each = function(allocate);
    free(blocks[0]);
    free(blocks[1]);
    dlclose(library);
    return blocks[2];
}

static void describe_block()
{
    oct_describe(block);
}

static void a_block_names_the_plug_in_that_made_it()
{
    if (!test_is_checking())
        test_unsupported("needs the checking library");

    void *blocks[6];
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        blocks[i] = allocate_through(plug_ins[i % 2], i % 2 ? "other" : "first");
    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        block = blocks[i];
        CHECK(strstr(test_stderr_of(describe_block), i % 2 ? " other (" : " first ("));
    }
}

// libgcc sorts a JIT's tables with its lock held, and allocates to do so.
static void a_jit_may_register_frames()
{
    static uint32_t frames[] = {12,     0,  1, 0x00107801, 4 + 2 * sizeof(void *), 20, 0x1000,
                                0x1000, 16, 0, 0};
    void *addresses[8];

    alarm(20);
    backtrace(addresses, 8);
    if (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ && sizeof(void *) == 8)
        __register_frame(frames);
    CHECK(backtrace(addresses, 8) > 1);
}

static void exceptions_may_fly_while_modules_come_and_go()
{
    std::atomic<int> done{0};

    alarm(60);
    std::thread thrower([&] {
        while (!done) {
            try {
                throw std::runtime_error("a message that is too long to be kept inline");
            } catch (const std::exception &) {
                free(allocate());
            }
        }
    });
    for (size_t i = 0; i < test_scaled(400); i++)
        free(allocate_through(plug_ins[i % 2], i % 2 ? "other" : "first"));
    done = 1;
    thrower.join();
}

static void dlerror_keeps_its_message()
{
    CHECK(!dlopen("/nonexistent.so", RTLD_NOW));
    free(allocate());
    CHECK(dlerror());
}

enum {
    PAINTED = 16 * 1024
};

// Paints the stack below the caller's frame; or measures how much of the paint has gone.
__attribute__((noinline)) static size_t paint(bool measure)
{
    char room[PAINTED];
    volatile char *bytes = static_cast<char *>(test_opaque(room));
    size_t whole = 0;

    for (size_t i = 0; !measure && i < PAINTED; i++)
        bytes[i] = 'p';
    while (whole < PAINTED && bytes[whole] == 'p') // NOLINT(clang-analyzer-core.*)
        whole++;
    return PAINTED - whole;
}

// Each call is from a new stack, and the large ones make the profiler write its file.
static void a_new_stack_takes_under_2k_of_the_callers()
{
    static const size_t sizes[] = {10, 3000, 4 * MIB, 40 * MIB};

    if (test_is_under_tsan())
        test_unsupported("under ThreadSanitizer");
    free(allocate());
    for (size_t size : sizes) {
        paint(false);
        free(test_opaque(malloc(size)));
        CHECK_AT_MOST(paint(true), 2 * KIB);
    }
}

int main(int argc, char **argv)
{
    plug_ins = argv + argc - 2;
    RUN(a_block_names_the_plug_in_that_made_it);
    RUN(a_jit_may_register_frames);
    RUN(exceptions_may_fly_while_modules_come_and_go);
    RUN(dlerror_keeps_its_message);
    RUN(a_new_stack_takes_under_2k_of_the_callers);
    return 0;
}
