/* What test programs share. A program is a list of cases: functions that main passes to RUN.
 * Nothing here allocates. */
#ifndef TEST_H
#define TEST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define GIB ((size_t)1 << 30)

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Runs a case in a process of its own, and reports it under the function's name. Where there is no
 * fork, that process goes through main again and passes over the earlier cases. With TEST_CASE=NAME
 * in the environment only that case runs, and in the first process, for a debugger. */
#define RUN(function) test_run(#function, function, NULL)

/* The same for a case that must abort, having written MESSAGE to standard error. */
#define RUN_ABORTING(function, message) test_run(#function, function, message)

/* These end the case as failed, from any thread. */
#define CHECK(condition) ((condition) ? (void)0 : test_fail(__FILE__, __LINE__, #condition))

#define CHECK_EQUAL(left, right)                                                                   \
    test_compare(__FILE__, __LINE__, #left " == " #right, (intmax_t)(left), (intmax_t)(right),     \
                 false)

#define CHECK_AT_MOST(left, right)                                                                 \
    test_compare(__FILE__, __LINE__, #left " <= " #right, (intmax_t)(left), (intmax_t)(right), true)

void test_run(const char *name, void (*function)(void), const char *abort_message);
__attribute__((noreturn)) void test_fail(const char *file, int line, const char *what);
void test_compare(const char *file, int line, const char *what, intmax_t left, intmax_t right,
                  bool may_be_less);

/* Ends the case as UNSUPPORTED. */
__attribute__((noreturn)) void test_unsupported(const char *reason);

/* Stands in for a call that the system does not have. */
#define TEST_LACKS(what) (test_unsupported("this system has no " what), 0)

/* Ends the case as UNSUPPORTED if Octavo's pages are larger. Those go back whole, and blocks are
 * spread over more of them. */
#define TEST_NEED_PAGES_UP_TO(size)                                                                \
    (oct_page_size() > (size) ? test_unsupported("the figure is for smaller pages") : (void)0)

/* These call FUNCTION and return what it wrote to that stream, valid until the next call. */
const char *test_stdout_of(void (*function)(void));
const char *test_stderr_of(void (*function)(void));

/* What the program is running on. */
bool test_is_checking(void);
bool test_has_fine_classes(void);
bool test_is_emulated(void);
bool test_is_static(void);
bool test_is_under_tsan(void);

/* Ends the case as UNSUPPORTED if the page_size option stands in for the system's. */
void test_need_true_pages(void);

/* Ends the case as UNSUPPORTED if /proc/self/maps is not whole. libc finds the stack there. */
void test_need_whole_maps(void);

/* COUNT, or a twentieth of it under an emulator or ThreadSanitizer. */
size_t test_scaled(size_t count);

/* A sequence for each thread, the same on every run and machine. */
void test_seed(uint64_t seed);
uint64_t test_random(void);
size_t test_random_below(size_t limit);

/* A size from 0 to LIMIT, with every magnitude about equally likely. */
size_t test_random_size(size_t limit);

void test_shuffle(void **pointers, size_t count);

/* A pattern that depends on TAG and on the offset, so a prefix of a filled block is filled. */
void test_fill(void *block, size_t size, size_t tag);
bool test_is_filled(const void *block, size_t size, size_t tag);
bool test_is_zero(const void *block, size_t size);

/* The process's resident memory. Under an emulator or ThreadSanitizer, whose own would count too,
 * this ends the case as UNSUPPORTED. */
size_t test_resident_bytes(void);

bool test_is_readable(const void *address);

/* A body for a thread. */
void *test_do_nothing(void *unused);

/* Return their argument, hidden from the compiler's warnings and optimisations. */
void *test_opaque(void *pointer);
size_t test_opaque_size(size_t size);

#ifdef __cplusplus
}
#endif

#endif
