/* libFuzzer's entry, for `make fuzz-toolbox`. It works in a new folder under TMPDIR. */
#include "../helpers.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void __lsan_disable(void);
void __lsan_enable(void);
int LLVMFuzzerInitialize(const int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The fuzzer keeps an input only if the process crashes. */
void test_fail(const char *file, int line, const char *what)
{
    fprintf(stderr, "%s:%d: failed: %s\n", file, line, what);
    abort();
}

void test_compare(const char *file, int line, const char *what, intmax_t left, intmax_t right,
                  bool may_be_less)
{
    if (left != right && !(may_be_less && left < right))
        test_fail(file, line, what);
}

/* Waiting for the disk would take most of the time. */
int fsync(int file)
{
    (void)file;
    return 0;
}

/* The last argument is the corpus, and gets a file of each format. */
int LLVMFuzzerInitialize(const int *argc, char ***argv)
{
    char path[4096];
    __lsan_disable(); /* the encoders free nothing */
    struct bytes data = text_bytes("data"), fork = sample_fork();
    struct bytes seeds[] = {fork,
                            apple_double(fork),
                            apple_single(data, fork),
                            macbinary(1, data, fork),
                            macbinary(3, data, fork),
                            binhex("", "\n", data, fork)};
    for (size_t i = 0; i < COUNT_OF(seeds); i++) {
        snprintf(path, sizeof path, "%s/seed-%zu", (*argv)[*argc - 1], i);
        write_host_file(path, seeds[i]);
    }
    __lsan_enable();
    enter_new_folder();
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    exercise_file((struct bytes){(uint8_t *)data, size}, true);
    return 0;
}
