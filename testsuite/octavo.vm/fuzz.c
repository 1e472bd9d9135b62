/* Fuzzes the VM's reader and parser with seeded mutations. For a longer, guided run:
 *
 *     clang -g -O1 -fsanitize=fuzzer,address,undefined -D_GNU_SOURCE -DLIBFUZZER -Itestsuite/lib \
 *         testsuite/octavo.vm/fuzz.c testsuite/lib/test.c testsuite/vm/{parser,reader}.c */
#include "../vm/language.h"
#include "../vm/reader.h"
#include "test.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static size_t accepted, refused;

static void require(bool condition)
{
    if (!condition)
        abort();
}

static void check_instruction(const struct instruction *instruction)
{
    require(instruction->opcode < OP_ABANDON && instruction->variable < VARIABLE_COUNT);
    require(instruction->name_count <= LARGEST_GROUP && instruction->value_count <= LARGEST_GROUP);
    for (unsigned i = 0; i < instruction->name_count; i++)
        require(instruction->names[i].word.text[0] &&
                instruction->names[i].index_count <= MOST_INDICES);
    for (unsigned i = 0; i < instruction->value_count; i++) {
        const struct value *value = &instruction->values[i];
        bool is_range = value->kind == VALUE_EVEN || value->kind == VALUE_MAGNITUDE;
        require(value->variable < VARIABLE_COUNT && (!is_range || value->low <= value->high));
    }
}

/* A line is either sound or gets a printable complaint; and it means the same when shouted, with
 * tabs for spaces and a comment. The copy is exactly as long, for a sanitizer's sake. */
static void check_line(const char *line)
{
    static struct instruction plain, shouted;
    char complaint[COMPLAINT_SIZE] = "";
    memset(&plain, 0, sizeof plain);
    memset(&shouted, 0, sizeof shouted);
    size_t length = strlen(line);
    char *copy = strdup(line);
    bool is_sound = parse_line(copy, &plain, complaint);
    require(is_sound == (complaint[0] == '\0'));
    for (const char *at = complaint; *at; at++)
        require(!iscntrl((unsigned char)*at));
    free(copy);

    static char loud[LONGEST_LINE + sizeof " #"];
    require(length <= LONGEST_LINE);
    for (size_t i = 0; i < length; i++)
        loud[i] = (char)(line[i] == ' ' ? '\t' : toupper((unsigned char)line[i]));
    memcpy(loud + length, " #", sizeof " #");
    require(parse_line(loud, &shouted, complaint) == is_sound);
    if (is_sound) {
        check_instruction(&plain);
        /* NOLINTNEXTLINE(cert-exp42-c,cert-flp37-c): the padding was cleared */
        require(memcmp(&plain, &shouted, sizeof plain) == 0);
    }
    ++*(is_sound ? &accepted : &refused);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct reader reader;
    int file = memfd_create("input", 0);
    require(file >= 0 && pwrite(file, data, size, 0) == (ssize_t)size);
    reader_start(&reader, file);
    for (const char *line = NULL; reader_next(&reader, &line) <= READ_UNENDED_LINE;)
        check_line(line);
    close(file);
    return 0;
}

#ifndef LIBFUZZER
static void mutate(char *text, size_t length)
{
    static const char marks[] = " \t\r[],#.~+-019xkKiB\xc2\xa0";
    size_t at = test_random_below(length), from = test_random_below(length);
    if (test_random_below(4) == 0)
        memmove(text + at, text + from, test_random_below(length - (at > from ? at : from)) % 40);
    else if (test_random_below(4) == 0)
        text[at] = (char)test_random();
    else
        text[at] = marks[test_random_below(sizeof marks - 1)];
}

static void mutated_scripts_parse_or_are_refused(void)
{
    static const char seed[] =
        "version 1\nalloc a[i,0..9] 1~4K in z[i-1]\nresize 7f00a0 +0x10 as b\nalign a 1MiB 16\n"
        "near a 8 b\ngroup a 1 b 2 c[j+1] 3 in z\ntouch a 0 8\nrepeat 10 i\nend\nlet n 1..2\n"
        "zone z no-free limit 1G in y buffer 8K\nexpect size a 18446744073709551615\n"
        "expect no-memory\nexpect together a b\ncompact in z\n";
    for (int round = 0; round < 4000; round++) {
        char text[sizeof seed];
        memcpy(text, seed, sizeof seed);
        for (size_t count = test_random_below(20); count > 0; count--)
            mutate(text, sizeof seed - 1);
        LLVMFuzzerTestOneInput((const uint8_t *)text, sizeof seed - 1);
    }
    CHECK(accepted > 10000 && refused > 10000);
}

int main(void)
{
    RUN(mutated_scripts_parse_or_are_refused);
}
#endif
