/* The test programs' helpers. Results go to standard output, a line each, for programs.exp. */
#include "test.h"

#include "system.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    EXIT_UNSUPPORTED = 77
};

static char case_name[200];
static _Thread_local uint64_t random_state;

__attribute__((format(printf, 1, 2))) static void say(const char *format, ...)
{
    char line[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    if (write(STDOUT_FILENO, line, strlen(line)) < 0)
        _exit(EXIT_FAILURE);
}

void test_fail(const char *file, int line, const char *what)
{
    say("%s:%d: failed: %s\n", file, line, what);
    _exit(EXIT_FAILURE);
}

void test_compare(const char *file, int line, const char *what, intmax_t left, intmax_t right,
                  bool may_be_less)
{
    if (left == right || (may_be_less && left < right))
        return;
    say("%s:%d: failed: %s, with %jd and %jd\n", file, line, what, left, right);
    _exit(EXIT_FAILURE);
}

void test_unsupported(const char *reason)
{
    say("UNSUPPORTED: %s (%s)\n", case_name, reason);
    _exit(EXIT_UNSUPPORTED);
}

static int open_capture(void)
{
    int capture = system_scratch_file();
    CHECK(capture >= 0);
    return capture;
}

static const char *close_capture(int capture)
{
    static char text[64 * KIB];
    ssize_t length = pread(capture, text, sizeof text - 1, 0);
    CHECK(length >= 0);
    text[length] = '\0';
    close(capture);
    return text;
}

static const char *output_of(void (*function)(void), FILE *stream)
{
    int capture = open_capture();
    int saved = dup(fileno(stream));
    dup2(capture, fileno(stream));
    function();
    fflush(stream);
    dup2(saved, fileno(stream));
    close(saved);
    return close_capture(capture);
}

const char *test_stdout_of(void (*function)(void))
{
    return output_of(function, stdout);
}

const char *test_stderr_of(void (*function)(void))
{
    return output_of(function, stderr);
}

void test_run(const char *name, void (*function)(void), const char *abort_message)
{
    static unsigned number;
    number++;
    snprintf(case_name, sizeof case_name, "%s", name);
    for (char *gap = strchr(case_name, '_'); gap; gap = strchr(gap, '_'))
        *gap = ' ';

    const char *only = getenv("TEST_CASE");
    if (only) {
        if (strcmp(only, name) == 0)
            function();
        return;
    }

    const char *chosen = getenv(CASE_NUMBER_VARIABLE);
    if (chosen) {
        if (strtoul(chosen, NULL, 10) != number)
            return;
        function();
        exit(EXIT_SUCCESS);
    }

    fflush(NULL);
    int capture = open_capture();
    struct ending ending = system_run_case(function, number, capture);
    const char *errors = close_capture(capture);
    if (ending.status == EXIT_UNSUPPORTED)
        return;

    bool passed =
        abort_message ? ending.aborted && strstr(errors, abort_message) : ending.status == 0;
    if (!passed) {
        say("%.1000s\nended with status %ld\n", errors, ending.status);
        if (abort_message)
            say("wanted an abort with \"%s\"\n", abort_message);
    }
    say("%s: %s\n", passed ? "PASS" : "FAIL", case_name);
}

static bool environment_says(const char *name, const char *value)
{
    const char *actual = getenv(name);
    return actual && strcmp(actual, value) == 0;
}

bool test_is_checking(void)
{
    return environment_says("TEST_CHECKING", "1");
}

bool test_has_fine_classes(void)
{
    const char *options = getenv("OCTAVO_OPTIONS");

    return options && strstr(options, "classes=fine");
}

bool test_is_emulated(void)
{
    return environment_says("TEST_EMULATED", "1");
}

bool test_is_static(void)
{
    return environment_says("TEST_LINKAGE", "static");
}

bool test_is_under_tsan(void)
{
    return environment_says("TEST_TSAN", "1");
}

void test_need_true_pages(void)
{
    const char *options = getenv("OCTAVO_OPTIONS");
    if (options && strstr(options, "page_size"))
        test_unsupported("the page size is simulated");
}

void test_need_whole_maps(void)
{
    if (test_is_emulated() && (size_t)sysconf(_SC_PAGESIZE) == 64 * KIB)
        test_unsupported("qemu -p loses track of some mappings");
}

size_t test_scaled(size_t count)
{
    return test_is_emulated() || test_is_under_tsan() ? (count + 19) / 20 : count;
}

void test_seed(uint64_t seed)
{
    random_state = seed;
}

/* SplitMix64. */
uint64_t test_random(void)
{
    uint64_t bits = random_state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

size_t test_random_below(size_t limit)
{
    return (size_t)(test_random() % limit);
}

size_t test_random_size(size_t limit)
{
    size_t magnitudes = 1;
    while (limit >> magnitudes > 8)
        magnitudes++;
    return test_random_below((limit >> test_random_below(magnitudes)) + 1);
}

void test_shuffle(void **pointers, size_t count)
{
    for (; count > 1; count--) {
        size_t chosen = test_random_below(count);
        void *last = pointers[count - 1];
        pointers[count - 1] = pointers[chosen];
        pointers[chosen] = last;
    }
}

static unsigned char pattern_at(size_t offset, size_t tag)
{
    return (unsigned char)(((uint32_t)tag + (uint32_t)offset * 40503U + 1) * 2654435761U >> 24);
}

void test_fill(void *block, size_t size, size_t tag)
{
    unsigned char *bytes = block;
    for (size_t i = 0; i < size; i++)
        bytes[i] = pattern_at(i, tag);
}

bool test_is_filled(const void *block, size_t size, size_t tag)
{
    const unsigned char *bytes = block;
    for (size_t i = 0; i < size; i++)
        if (bytes[i] != pattern_at(i, tag))
            return false;
    return true;
}

bool test_is_zero(const void *block, size_t size)
{
    const unsigned char *bytes = block;
    return size == 0 || (bytes[0] == 0 && memcmp(bytes, bytes + 1, size - 1) == 0);
}

size_t test_resident_bytes(void)
{
    if (test_is_emulated())
        test_unsupported("an emulator's resident memory is not the program's");
    if (test_is_under_tsan())
        test_unsupported("ThreadSanitizer's shadow memory is resident too");
    return system_resident_bytes();
}

void *test_do_nothing(void *unused)
{
    return unused;
}

void *test_opaque(void *pointer)
{
    __asm__ volatile("" : "+r"(pointer) : : "memory");
    return pointer;
}

size_t test_opaque_size(size_t size)
{
    __asm__ volatile("" : "+r"(size));
    return size;
}
