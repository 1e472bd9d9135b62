/* Each container, in each place: reading it, and writing it back. */
#include "helpers.h"

#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static void check_sample(const char *mac_path)
{
    short file = open_resource_file(mac_path, fsRdPerm);
    check_sample_resources();
    CloseResFile(file);
}

static void check_type(const char *mac_path, OSType type)
{
    FInfo info;
    CHECK_EQUAL(FSpGetFInfo(spec_of(mac_path), &info), noErr);
    CHECK_EQUAL(info.fdType, type);
}

static void add_one(const char *mac_path, short id)
{
    short file = open_resource_file(mac_path, fsRdWrPerm);
    add_text(DATA, id, "Added", "a longer text than any before it");
    CHECK_RES(CloseResFile(file), noErr);
    file = open_resource_file(mac_path, fsRdPerm);
    check_sample_resources();
    CHECK(holds_text(Get1Resource(DATA, id), "a longer text than any before it"));
    CloseResFile(file);
}

static void each_sidecar_is_read_written_and_deleted(void)
{
    static const struct {
        const char *path;
        bool is_bare;
    } places[] = {
        {"a/b/._f", false},          {"a/b/f.rsrc", false},       {"a/b/f.rsrc", true},
        {"a/b/%f", false},           {"a/b/.rsrc/f", true},       {"a/b/.AppleDouble/f", false},
        {"a/b/__MACOSX/._f", false}, {"a/__MACOSX/b/._f", false}, {"__MACOSX/a/b/._f", false}};
    for (size_t i = 0; i < 2 * COUNT_OF(places); i++) {
        const char *path = places[i / 2].path;
        bool is_bare = places[i / 2].is_bare;
        struct bytes data = text_bytes(i % 2 ? "data" : "");
        write_host_file("a/b/f", data);
        if (data.size == 0)
            remove("a/b/f");
        write_host_file(path, is_bare ? sample_fork() : apple_double(sample_fork()));
        CHECK(fork_holds(":a:b:f", true, sample_fork()) && fork_holds(":a:b:f", false, data));
        check_type(":a:b:f", is_bare ? CODE("\?\?\?\?") : TEXT);

        size_t entries = count_entries("a/b");
        add_one(":a:b:f", 1);
        CHECK_EQUAL(count_entries("a/b"), entries);
        CHECK_EQUAL(number_at(read_host_file(path), 0, 4), is_bare ? 256 : 0x00051607);
        CHECK_EQUAL(FSpDelete(spec_of(":a:b:f")), noErr);
        CHECK(!exists(path) && !exists("a/b/f"));
    }
}

static void a_sidecar_alone_is_found_in_any_case(void)
{
    write_host_file("._One", apple_double(sample_fork()));
    write_host_file("%Two", apple_double(sample_fork()));
    write_host_file("Three.rsrc", binhex("", "\n", text_bytes(""), sample_fork()));
    check_sample("ONE");
    check_sample("two");
    check_sample("tHREE");
    check_sample("._one");
}

static void a_file_that_only_looks_like_a_sidecar_is_left_alone(void)
{
    write_host_file("f", text_bytes("data"));
    write_host_file("%f", text_bytes("per cent"));
    write_host_file("f.rsrc", text_bytes("not a fork"));
    CHECK_RES(FSpOpenResFile(spec_of("f"), fsRdPerm), eofErr);
    CHECK_EQUAL(FSpDelete(spec_of("f")), noErr);
    CHECK(exists("%f") && exists("f.rsrc"));
}

static void a_filler_fork_does_not_hide_the_real_one(void)
{
    CloseResFile(new_resource_file("empty"));
    struct bytes filler = apple_entry(read_host_file("._empty"), 2);
    CHECK_EQUAL(filler.size, 286);
    memcpy(filler.at + 16, "This resource fork intentionally left blank   ", 46);
    write_host_file("__MACOSX/._f.rsrc", apple_double(filler));
    write_host_file("._f.rsrc", apple_double(filler));
    write_host_file("f.rsrc", sample_fork());
    check_sample("f.rsrc");
}

static void a_new_sidecar_has_the_usual_layout(void)
{
    CloseResFile(new_resource_file("f"));
    struct bytes file = read_host_file("._f");
    CHECK(file.size == 82 + 286 && read_host_file("f").size == 0);
    CHECK(memcmp(file.at, "\0\5\x16\7\0\2\0\0", 8) == 0 &&
          memcmp(file.at + 50, "TEXTttxt", 8) == 0);
    CHECK(apple_entry(file, 9).at == file.at + 50 && apple_entry(file, 2).at == file.at + 82);
    CHECK(memcmp(file.at + 82, "\0\0\1\0\0\0\1\0\0\0\0\0\0\0\0\x1E", 16) == 0);
    CHECK(memcmp(file.at + file.size - 6, "\0\x1C\0\x1E\xFF\xFF", 6) == 0);
}

static void check_read_only(struct bytes container)
{
    FInfo info;
    write_host_file("f", container);
    CHECK(fork_holds("f", true, sample_fork()) && fork_holds("f", false, text_bytes("data")));
    CHECK_EQUAL(FSpGetFInfo(spec_of("f"), &info), noErr);
    CHECK(info.fdType == TEXT && info.fdCreator == CODE("ttxt") && info.fdFlags == 0x2100);
    info.fdType = DATA;
    CHECK_EQUAL(FSpSetFInfo(spec_of("f"), &info), fLckdErr);

    short file = open_resource_file("f", fsRdWrPerm);
    check_sample_resources();
    CHECK_RES(AddResource(text_handle("x"), DATA, 1, NULL), wrPermErr);
    CHECK_RES(ChangedResource(Get1Resource(DATA, 128)), wrPermErr);
    CHECK_RES(CloseResFile(file), noErr);
    CHECK_EQUAL(FSpOpenDF(spec_of("f"), fsCurPerm, &file), noErr);
    CHECK_EQUAL(FSWrite(file, &(long){1}, "x"), wrPermErr);
    CHECK_EQUAL(FSClose(file), noErr);
    CHECK(host_file_holds("f", container) && count_entries(".") == 1);
}

static void macbinary_opens_read_only(void)
{
    for (int version = 1; version <= 3; version++)
        check_read_only(macbinary(version, text_bytes("data"), sample_fork()));
}

static void binhex_opens_read_only_however_it_was_saved(void)
{
    const char *line_ends[] = {"\n", "\r", "\r\n", " \t\n\n\xC2\xA0 "};
    const char *preambles[] = {"", "\xEF\xBB\xBF", "From: someone\r\n\r\n  ",
                               "It says (This file must be converted: so do.\n"};
    for (size_t i = 0; i < 16; i++)
        check_read_only(
            binhex(preambles[i / 4], line_ends[i % 4], text_bytes("data"), sample_fork()));
}

static void other_data_is_not_taken_for_a_container(void)
{
    struct bytes zeros = {0}, icon = {0};
    append(&zeros, "\0\2ab", 4);
    append(&zeros, NULL, 500);
    append(&icon, "\0\0\1\0\1\0\x20\x20\0\0\1\0\x20\0\xA8\x10", 16);
    append(&icon, NULL, 5000);
    struct bytes files[] = {zeros, icon, text_bytes("puts(\"(This file must be converted\");\n")};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        write_host_file("f", files[i]);
        CHECK(fork_holds("f", false, files[i]));
        CloseResFile(new_resource_file("f"));
        CHECK(host_file_holds("f", files[i]) && FSpDelete(spec_of("f")) == noErr);
    }
}

static void an_archive_that_the_program_wrote_reads_back_as_written(void)
{
    short file;
    struct bytes archive = macbinary(2, text_bytes("data"), sample_fork());
    CHECK_EQUAL(FSpCreate(spec_of("f"), CODE("ttxt"), CODE("BINA"), 0), noErr);
    CHECK_EQUAL(FSpOpenDF(spec_of("f"), fsWrPerm, &file), noErr);
    CHECK(FSWrite(file, &(long){(long)archive.size}, archive.at) == noErr &&
          FSClose(file) == noErr);
    CHECK(fork_holds("f", false, archive));
}

static void writing_keeps_the_other_entries_in_any_order(void)
{
    struct bytes extended = sample_info();
    append(&extended, "\0\0ATTR and what follows", 23);
    for (size_t order = 0; order < 2 * 4 * 4; order++) {
        struct entry entries[4], all[] = {{2, sample_fork(), 5},
                                          {9, order % 2 ? extended : sample_info(), 0},
                                          {1, text_bytes("data"), 0},
                                          {0x80001234, text_bytes("unknown"), 100}};
        for (size_t i = 0; i < 4; i++)
            entries[i] = all[(order / 2 % 4 + (order / 8 % 2 ? 4 - i : i)) % 4];
        bool is_single = order / 16;
        const char *path = is_single ? "single" : "._double", *name = is_single ? path : path + 2;
        struct bytes before = apple_file(is_single, entries, 4);
        write_host_file(path, before);
        add_one(name, 1);

        struct bytes after = read_host_file(path);
        CHECK(memcmp(before.at, after.at, 26) == 0);
        for (size_t i = 1; i < 4; i++)
            CHECK(is_equal(apple_entry(after, all[i].id), all[i].bytes));
        CHECK(memcmp(apple_entry(after, 2).at + 16, "reserved", 8) == 0);
        if (order % 2)
            CHECK(apple_entry(after, 9).at - after.at == apple_entry(before, 9).at - before.at);
    }
}

static void missing_entries_are_added(void)
{
    short file;
    struct entry name = {3, text_bytes("Real name"), 0};
    write_host_file("f", apple_file(true, &name, 1));
    CloseResFile(new_resource_file("f"));
    CHECK_EQUAL(FSpSetFInfo(spec_of("f"), &(FInfo){.fdType = DATA}), noErr);
    CHECK_EQUAL(FSpOpenDF(spec_of("f"), fsWrPerm, &file), noErr);
    CHECK(FSWrite(file, &(long){4}, "data") == noErr && FSClose(file) == noErr);

    struct bytes after = read_host_file("f");
    CHECK(count_entries(".") == 1 && is_equal(apple_entry(after, 3), name.bytes));
    CHECK(is_equal(apple_entry(after, 1), text_bytes("data")));
    CHECK(apple_entry(after, 2).size == 286 && apple_entry(after, 9).size == 32);
    check_type("f", DATA);
}

static void all_parts_of_one_container_can_change_at_once(void)
{
    short data;
    write_host_file("f", apple_single(text_bytes("data"), sample_fork()));
    short resources = open_resource_file("f", fsRdWrPerm);
    CHECK_EQUAL(FSpOpenDF(spec_of("f"), fsRdWrPerm, &data), noErr);
    CHECK(SetFPos(data, fsFromLEOF, 0) == noErr && FSWrite(data, &(long){4}, "base") == noErr);
    add_text(DATA, 1, "", "added");
    CHECK_RES(UpdateResFile(resources), noErr);
    CHECK_EQUAL(FSpSetFInfo(spec_of("f"), &(FInfo){.fdType = DATA}), noErr);
    CHECK_EQUAL(FlushVol(NULL, 0), noErr);
    CHECK(fork_holds("f", false, text_bytes("database")));
    add_text(DATA, 2, "", "later");
    CHECK_RES(CloseResFile(resources), noErr);
    CHECK_EQUAL(FSClose(data), noErr);

    open_resource_file("f", fsRdPerm);
    check_sample_resources();
    CHECK(Count1Resources(DATA) == 4 && fork_holds("f", false, text_bytes("database")));
    check_type("f", DATA);
    CHECK(memcmp(apple_entry(read_host_file("f"), 9).at + 16, "sixteen more....", 16) == 0);
}

static void reverse(uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size / 2; i++) {
        uint8_t byte = bytes[i];
        bytes[i] = bytes[size - 1 - i];
        bytes[size - 1 - i] = byte;
    }
}

static void little_endian_apple_single_stays_so(void)
{
    struct bytes file = apple_single(text_bytes("data"), sample_fork());
    reverse(file.at, 4);
    reverse(file.at + 4, 4);
    reverse(file.at + 24, 2);
    for (size_t i = 0; i < 9; i++)
        reverse(file.at + 26 + 4 * i, 4);
    write_host_file("f", file);
    add_one("f", 1);
    CHECK(fork_holds("f", false, text_bytes("data")));
    CHECK_EQUAL(number_at(read_host_file("f"), 0, 4), 0x00160500);
}

static void basilisk_keeps_its_finder_information(void)
{
    write_host_file("f", text_bytes("data"));
    write_host_file(".finf/f", sample_info());
    check_type("f", TEXT);
    CHECK_EQUAL(FSpSetFInfo(spec_of("f"), &(FInfo){.fdType = DATA}), noErr);
    struct bytes after = read_host_file(".finf/f");
    CHECK(after.size == 32 && number_at(after, 0, 4) == DATA && after.at[16] == 's');
}

static void a_link_and_a_mode_survive_writing(void)
{
    struct stat status;
    write_host_file("real/fork", sample_fork());
    CHECK(chmod("real/fork", 0640) == 0 && symlink("real/fork", "link") == 0);
    add_one("link", 1);
    CHECK(lstat("link", &status) == 0 && S_ISLNK(status.st_mode));
    CHECK(stat("real/fork", &status) == 0 && (status.st_mode & 0777) == 0640);
    CHECK_EQUAL(count_entries("real"), 1);
}

static void a_locked_file_opens_only_for_reading(void)
{
    write_host_file("f", sample_fork());
    CHECK(chmod("f", 0444) == 0);
    CHECK_RES(FSpOpenResFile(spec_of("f"), fsRdWrPerm), permErr);
    open_resource_file("f", fsCurPerm);
    CHECK_RES(AddResource(text_handle("x"), DATA, 1, NULL), wrPermErr);
}

static void a_locked_or_open_sidecar_is_not_deleted(void)
{
    write_host_file("f.rsrc", sample_fork());
    short file = open_resource_file("f.rsrc", fsRdPerm);
    CHECK_EQUAL(FSpDelete(spec_of("f")), fBsyErr);
    CloseResFile(file);
    CHECK(chmod("f.rsrc", 0444) == 0 && FSpDelete(spec_of("f")) == fLckdErr && exists("f.rsrc"));
}

static void a_container_that_cannot_be_replaced_opens_read_only(void)
{
    struct bytes overlapping = apple_single(text_bytes("data"), sample_fork());
    set_number(overlapping, 26 + 12 + 4, number_at(overlapping, 26 + 4, 4), 4);
    write_host_file("overlapping", overlapping);
    write_host_file("in/f", sample_fork());
    CHECK(chmod("in", 0555) == 0);
    for (int i = 0; i < 2; i++) {
        if (i == 1)
            NEEDS_POSIX("modes");
        open_resource_file(i ? ":in:f" : "overlapping", fsRdWrPerm);
        check_sample_resources();
        CHECK_RES(AddResource(text_handle("x"), DATA, 1, NULL), wrPermErr);
    }
    CHECK(chmod("in", 0755) == 0);
}

static void limit_file_size(rlim_t size)
{
    struct rlimit limit;
    CHECK(getrlimit(RLIMIT_FSIZE, &limit) == 0);
    limit.rlim_cur = size < limit.rlim_max ? size : limit.rlim_max;
    CHECK(setrlimit(RLIMIT_FSIZE, &limit) == 0);
}

static void a_full_disk_loses_nothing(void)
{
    struct bytes before = apple_double(sample_fork());
    write_host_file("._f", before);
    short file = open_resource_file("f", fsRdWrPerm);
    Handle added = add_text(DATA, 1, "", "added");
    signal(SIGXFSZ, SIG_IGN);
    for (rlim_t size = 0; size <= before.size; size += 30) {
        limit_file_size(size);
        UpdateResFile(file);
        limit_file_size(RLIM_INFINITY);
        CHECK(ResError() == dskFulErr && GetResAttrs(added) == resChanged);
        CHECK(host_file_holds("._f", before) && count_entries(".") == 1);
    }
    CHECK_RES(CloseResFile(file), noErr);
    open_resource_file("f", fsRdPerm);
    check_sample_resources();
    CHECK(holds_text(Get1Resource(DATA, 1), "added"));
}

static void a_crash_while_writing_loses_nothing(void)
{
    int status;
    write_host_file("f", sample_fork());
    if (fork() == 0) {
        short file = open_resource_file("f", fsRdWrPerm);
        add_text(DATA, 1, "", "added");
        signal(SIGXFSZ, _exit);
        limit_file_size(300);
        UpdateResFile(file);
        _exit(0);
    }
    CHECK(wait(&status) > 0 && WIFEXITED(status) && WEXITSTATUS(status) == SIGXFSZ);
    CHECK(host_file_holds("f", sample_fork()));
    add_one("f", 1);
}

static void another_process_cannot_write_too(void)
{
    int ready[2], done[2], status;
    char byte = 0;
    write_host_file("f", sample_fork());
    CHECK(pipe(ready) == 0 && pipe(done) == 0);
    if (fork() == 0) {
        short file = open_resource_file("f", fsRdWrPerm);
        add_text(DATA, 1, "", "added");
        UpdateResFile(file);
        close(done[1]);
        _exit(write(ready[1], &byte, 1) != 1 || read(done[0], &byte, 1) != 0);
    }
    close(ready[1]);
    CHECK(read(ready[0], &byte, 1) == 1);
    CHECK_RES(FSpOpenResFile(spec_of("f"), fsRdWrPerm), opWrErr);
    open_resource_file("f", fsCurPerm);
    CHECK(holds_text(Get1Resource(DATA, 1), "added"));
    CHECK_RES(ChangedResource(Get1Resource(DATA, 1)), wrPermErr);
    close(done[1]);
    CHECK(wait(&status) > 0 && status == 0);
    add_one("f", 2);
}

int main(void)
{
    RUN_IN_FOLDER(each_sidecar_is_read_written_and_deleted);
    RUN_IN_FOLDER(a_sidecar_alone_is_found_in_any_case);
    RUN_IN_FOLDER(a_file_that_only_looks_like_a_sidecar_is_left_alone);
    RUN_IN_FOLDER(a_filler_fork_does_not_hide_the_real_one);
    RUN_IN_FOLDER(a_new_sidecar_has_the_usual_layout);
    RUN_IN_FOLDER(macbinary_opens_read_only);
    RUN_IN_FOLDER(binhex_opens_read_only_however_it_was_saved);
    RUN_IN_FOLDER(other_data_is_not_taken_for_a_container);
    RUN_IN_FOLDER(an_archive_that_the_program_wrote_reads_back_as_written);
    RUN_IN_FOLDER(writing_keeps_the_other_entries_in_any_order);
    RUN_IN_FOLDER(missing_entries_are_added);
    RUN_IN_FOLDER(all_parts_of_one_container_can_change_at_once);
    RUN_IN_FOLDER(little_endian_apple_single_stays_so);
    RUN_IN_FOLDER(basilisk_keeps_its_finder_information);
    RUN_IN_FOLDER(a_link_and_a_mode_survive_writing);
    RUN_IN_FOLDER(a_locked_file_opens_only_for_reading);
    RUN_IN_FOLDER(a_locked_or_open_sidecar_is_not_deleted);
    RUN_IN_FOLDER(a_container_that_cannot_be_replaced_opens_read_only);
    RUN_IN_FOLDER(a_full_disk_loses_nothing);
    RUN_IN_FOLDER(a_crash_while_writing_loses_nothing);
    RUN_IN_FOLDER(another_process_cannot_write_too);
    return 0;
}
