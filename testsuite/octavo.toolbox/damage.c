/* Cut, damaged and foreign files. fuzz/ has the fuzzer that goes further. */
#include "helpers.h"

#include <stdlib.h>

enum {
    BARE,
    DOUBLE,
    SINGLE,
    MACBINARY_1,
    MACBINARY_3,
    BINHEX,
    FORMATS
};

static struct bytes contain(size_t format, struct bytes fork)
{
    struct bytes data = text_bytes("data");
    switch (format) {
    case BARE:
        return fork;
    case DOUBLE:
        return apple_double(fork);
    case SINGLE:
        return apple_single(data, fork);
    case MACBINARY_1:
        return macbinary(1, data, fork);
    case MACBINARY_3:
        return macbinary(3, data, fork);
    default:
        return binhex("", "\n", data, fork);
    }
}

static void a_file_cut_anywhere_is_refused(void)
{
    for (size_t format = 0; format < FORMATS; format++) {
        struct bytes file = contain(format, sample_fork());
        CHECK_EQUAL(exercise_file(file, false), noErr);
        size_t needed = file.size - (format == BINHEX); /* the last colon says nothing */
        for (size_t size = 0; size < needed; size += test_is_emulated() ? 7 : 1) {
            OSErr result = exercise_file((struct bytes){file.at, size}, false);
            CHECK(result != noErr);
            if (size >= 128 && format != MACBINARY_1)
                CHECK_EQUAL(result, mapReadErr);
        }
    }
}

static void mutate(struct bytes bytes)
{
    static const uint8_t extremes[] = {0, 1, 0x7F, 0x80, 0x90, 0xFF};
    for (size_t count = 1 + test_random_below(4); count > 0; count--) {
        /* The headers are at the front and the map is at the back. */
        size_t offset = test_random_size(bytes.size - 1);
        uint8_t *byte = bytes.at + (test_random_below(2) ? offset : bytes.size - 1 - offset);
        *byte = test_random_below(2) ? extremes[test_random_below(6)] : (uint8_t)test_random();
    }
}

static void random_damage_gets_a_documented_result(void)
{
    size_t opened = 0, rounds = test_scaled(4000);
    test_seed(20);
    for (size_t round = 0; round < rounds; round++) {
        bool is_inner = test_random_below(2);
        struct bytes fork = sample_fork();
        if (is_inner)
            mutate(fork);
        struct bytes file = contain(round % FORMATS, fork);
        if (!is_inner)
            mutate(file);
        opened += exercise_file(file, round % 25 == 0) == noErr;
        free(file.at);
    }
    CHECK(opened > rounds / 20 && opened < rounds - rounds / 4);
}

static void no_length_is_trusted_with_memory(void)
{
    set_option("limit", "64M");
    set_option("mac_heap", "1M");
    for (size_t format = 0; format < FORMATS; format++) {
        struct bytes file = contain(format, sample_fork());
        for (size_t offset = 0; offset + 4 <= file.size; offset += test_is_emulated() ? 7 : 1) {
            size_t kept = number_at(file, offset, 4);
            set_number(file, offset, 0x7FFF0000, 4);
            exercise_file(file, false);
            set_number(file, offset, kept, 4);
        }
    }
}

static void shared_references_cannot_multiply(void)
{
    struct bytes fork = {0};
    append(&fork, NULL, 256 + 4 + 30);
    for (size_t type = 0; type < 4000; type++) {
        append_number(&fork, type, 4);
        append_number(&fork, 3999, 2);
        append_number(&fork, 2 + 8 * 4000, 2);
    }
    append(&fork, NULL, 12 * 4000);
    set_number(fork, 0, 256, 4);
    set_number(fork, 4, 260, 4);
    set_number(fork, 8, 4, 4);
    set_number(fork, 12, fork.size - 260, 4);
    set_number(fork, 260 + 24, 28, 2);
    set_number(fork, 260 + 28, 3999, 2);
    CHECK_EQUAL(exercise_file(fork, false), mapReadErr);
}

static void a_damaged_item_spoils_only_itself(void)
{
    struct bytes fork = sample_fork();
    set_number(fork, 256, 1000, 4);
    write_host_file("f", fork);
    short file = open_resource_file("f", fsRdWrPerm);
    CHECK(!GetResource(DATA, 128) && ResError() == mapReadErr);
    CHECK(holds_text(GetResource(TEXT, 128), SAMPLE_RUNS));
    CHECK_RES(AddResource(text_handle("x"), DATA, 1, NULL), mapReadErr);
    SetResLoad(false);
    RemoveResource(GetResource(DATA, 128));
    add_text(DATA, 1, "", "x");
    CHECK_RES(CloseResFile(file), noErr);
}

static void a_damaged_sidecar_is_not_overwritten(void)
{
    struct bytes cut = apple_double(sample_fork()), foreign = text_bytes("something else");
    struct bytes sidecars[] = {{cut.at, cut.size - 1}, foreign, apple_double(foreign)};
    write_host_file("f", text_bytes("data"));
    for (size_t i = 0; i < COUNT_OF(sidecars); i++) {
        write_host_file("._f", sidecars[i]);
        CHECK_RES(OpenResFile(P("f")), mapReadErr);
        CHECK_RES(CreateResFile(P("f")), dupFNErr);
        CHECK(host_file_holds("._f", sidecars[i]) && fork_holds("f", false, text_bytes("data")));
    }
}

int main(void)
{
    RUN_IN_FOLDER(a_file_cut_anywhere_is_refused);
    RUN_IN_FOLDER(random_damage_gets_a_documented_result);
    RUN_IN_FOLDER(no_length_is_trusted_with_memory);
    RUN_IN_FOLDER(shared_references_cannot_multiply);
    RUN_IN_FOLDER(a_damaged_item_spoils_only_itself);
    RUN_IN_FOLDER(a_damaged_sidecar_is_not_overwritten);
    return 0;
}
