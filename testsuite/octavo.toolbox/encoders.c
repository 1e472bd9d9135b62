/* Writers of each container, which share no code with the library. */
#include "helpers.h"

#include <stdlib.h>

static void append_reference(struct bytes *map, short id, size_t name, size_t item)
{
    append_number(map, (uint16_t)id, 2);
    append_number(map, name, 2);
    append_number(map, item, 4);
    append(map, "junk", 4);
}

struct bytes sample_fork(void)
{
    struct bytes fork = {0}, data = {0}, map = {0};
    append(&data, "\0\0\0\3one", 7);
    append(&data, "gap", 3);
    append(&data, NULL, 4);
    append_number(&data, strlen(SAMPLE_RUNS), 4);
    append(&data, SAMPLE_RUNS, strlen(SAMPLE_RUNS));

    append(&map, NULL, 16);
    append(&map, "junk..\0\0\0\x1C\0\x52", 12);
    append(&map,
           "\0\1"
           "DATA\0\1\0\x12"
           "TEXT\0\0\0\x2A",
           18);
    append_reference(&map, 128, 0, 0);
    append_reference(&map, -5, 0xFFFF, 10);
    append_reference(&map, 128, 6, 14);
    append(&map, "\5First\4Runs", 11);

    append_number(&fork, 256, 4);
    append_number(&fork, 256 + data.size, 4);
    append_number(&fork, data.size, 4);
    append_number(&fork, map.size, 4);
    append(&fork, "reserved", 8);
    append(&fork, NULL, 232);
    append(&fork, data.at, data.size);
    append(&fork, map.at, map.size);
    free(data.at);
    free(map.at);
    return fork;
}

struct bytes sample_info(void)
{
    struct bytes info = text_bytes("TEXTttxt\x21");
    append(&info, NULL, 7);
    append(&info, "sixteen more....", 16);
    return info;
}

struct bytes apple_file(bool is_single, const struct entry *entries, size_t count)
{
    struct bytes file = {0};
    append_number(&file, is_single ? 0x00051600 : 0x00051607, 4);
    append_number(&file, 0x00020000, 4);
    append(&file, "Mac OS X        ", 16);
    append_number(&file, count, 2);
    append(&file, NULL, 12 * count);
    for (size_t i = 0; i < count; i++) {
        append(&file, NULL, entries[i].gap);
        set_number(file, 26 + 12 * i, entries[i].id, 4);
        set_number(file, 30 + 12 * i, file.size, 4);
        set_number(file, 34 + 12 * i, entries[i].bytes.size, 4);
        append(&file, entries[i].bytes.at, entries[i].bytes.size);
    }
    return file;
}

struct bytes apple_double(struct bytes fork)
{
    return apple_file(false, (struct entry[]){{9, sample_info(), 0}, {2, fork, 0}}, 2);
}

struct bytes apple_single(struct bytes data, struct bytes fork)
{
    return apple_file(true, (struct entry[]){{2, fork, 0}, {1, data, 3}, {9, sample_info(), 0}}, 3);
}

struct bytes apple_entry(struct bytes file, uint32_t id)
{
    for (size_t i = 0; i < number_at(file, 24, 2); i++) {
        size_t start = number_at(file, 30 + 12 * i, 4), size = number_at(file, 34 + 12 * i, 4);
        CHECK(start + size <= file.size);
        if (number_at(file, 26 + 12 * i, 4) == id)
            return (struct bytes){file.at + start, size};
    }
    return (struct bytes){0};
}

static void append_crc(struct bytes *bytes, size_t from)
{
    size_t crc = 0;
    for (size_t i = from; i < bytes->size; i++) {
        crc ^= (size_t)bytes->at[i] << 8;
        for (int bit = 0; bit < 8; bit++)
            crc = (crc << 1 ^ (crc & 0x8000 ? 0x1021 : 0)) & 0xFFFF;
    }
    append_number(bytes, crc, 2);
}

/* Version 3 gets a secondary header too. The last padding is left out. */
struct bytes macbinary(int version, struct bytes data, struct bytes fork)
{
    struct bytes file = {0};
    append(&file, NULL, 124);
    memcpy(file.at + 1, "\6Sample", 7);
    memcpy(file.at + 65, "TEXTttxt\x21", 9);
    set_number(file, 83, data.size, 4);
    set_number(file, 87, fork.size, 4);
    if (version == 3) {
        set_number(file, 102, 0x6D42494E, 4); /* mBIN */
        set_number(file, 120, 5, 2);
    }
    if (version > 1) {
        set_number(file, 122, 0x8181, 2);
        append_crc(&file, 0);
    }
    append(&file, NULL, (version == 3 ? 256 : 128) - file.size);
    append(&file, data.at, data.size);
    append(&file, NULL, -file.size % 128);
    append(&file, fork.at, fork.size);
    return file;
}

static struct bytes code_runs(struct bytes plain)
{
    struct bytes coded = {0};
    for (size_t i = 0, run; i < plain.size; i += run) {
        for (run = 1; run < 255 && i + run < plain.size && plain.at[i + run] == plain.at[i];)
            run++;
        append(&coded, plain.at + i, 1);
        append(&coded, NULL, plain.at[i] == 0x90);
        if (run > 1)
            append_number(&coded, 0x9000 | run, 2);
    }
    return coded;
}

struct bytes binhex(const char *preamble, const char *line_end, struct bytes data,
                    struct bytes fork)
{
    static const char alphabet[] =
        "!\"#$%&'()*+,-012345689@ABCDEFGHIJKLMNPQRSTUVXYZ[`abcdefhijklmpqr";
    static const char banner[] = "(This file must be converted with BinHex 4.0)";
    struct bytes plain = {0}, file = text_bytes(preamble);
    append(&plain, "\6Sample\0TEXTttxt\x21\0", 18);
    append_number(&plain, data.size, 4);
    append_number(&plain, fork.size, 4);
    append_crc(&plain, 0);
    append(&plain, data.at, data.size);
    append_crc(&plain, plain.size - data.size);
    append(&plain, fork.at, fork.size);
    append_crc(&plain, plain.size - fork.size);

    struct bytes coded = code_runs(plain);
    size_t bits = 8 * coded.size;
    append(&coded, NULL, 1);
    append(&file, banner, strlen(banner));
    append(&file, line_end, strlen(line_end));
    append(&file, ":", 1);
    for (size_t bit = 0; bit < bits; bit += 6) {
        append(&file, &alphabet[number_at(coded, bit / 8, 2) >> (10 - bit % 8) & 63], 1);
        if (bit / 6 % 64 == 62)
            append(&file, line_end, strlen(line_end));
    }
    append(&file, ":", 1);
    free(plain.at);
    free(coded.at);
    return file;
}
