/* The File Manager: names, folders, and open forks. */
#include "helpers.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static OSErr create(const char *mac_path)
{
    return HCreate(0, 0, P(mac_path), CODE("ttxt"), TEXT);
}

/* Whether the specification leads to this path below the working directory. */
static bool leads_to(const FSSpec *spec, const char *relative)
{
    char path[4096], here[4096];
    CHECK(oct_toolbox_path(spec, path, sizeof path) == noErr && getcwd(here, sizeof here));
    if (strncmp(path, here, strlen(here)) != 0)
        return false;
    for (char *separator; OCT_OS_WINDOWS && (separator = strchr(path, '\\'));)
        *separator = '/';
    return strcmp(path + strlen(here), relative) == 0;
}

static void colon_paths_are_followed(void)
{
    write_host_file("a/b/f", text_bytes(""));
    CHECK(leads_to(spec_of(":A:B:F"), "/a/b/f") && leads_to(spec_of(":a:b:"), "/a/b"));
    CHECK(leads_to(spec_of(":a:b::new"), "/a/new") && leads_to(spec_of(":a:b:::a"), "/a"));
    CHECK(leads_to(spec_of(":a:b::"), "/a") && leads_to(spec_of(":"), "") &&
          leads_to(spec_of(""), ""));

    FSSpec spec = *spec_of(":a:b:f"), other;
    CHECK(spec.vRefNum == -1 && is_string(spec.name, "f"));
    CHECK_EQUAL(FSMakeFSSpec(spec.vRefNum, spec.parID, NULL, &other), noErr);
    CHECK(is_string(other.name, "b") && other.parID == spec_of(":a:x")->parID);
    CHECK_EQUAL(FSMakeFSSpec(spec.vRefNum, spec.parID, P("::new"), &other), fnfErr);
    CHECK(leads_to(&other, "/a/new"));
    CHECK(FSMakeFSSpec(spec.vRefNum, spec.parID, spec.name, &spec) == noErr &&
          leads_to(&spec, "/a/b/f"));
}

static void full_paths_start_at_the_volume(void)
{
    FSSpec root, spec;
    char path[8];
    NEEDS_POSIX("root");
    CHECK_EQUAL(FSMakeFSSpec(-1, 0, P(""), &root), noErr);
    CHECK(root.parID == fsRtParID && is_string(root.name, "Host"));
    CHECK(oct_toolbox_path(&root, path, sizeof path) == noErr && strcmp(path, "/") == 0);
    CHECK(FSMakeFSSpec(-7, 12345, P("HOST:"), &spec) == noErr && spec.parID == fsRtParID);
    CHECK(FSMakeFSSpec(0, 0, P("Host:TMP"), &spec) == noErr && spec.parID == fsRtDirID);
    CHECK(oct_toolbox_path(&spec, path, sizeof path) == noErr && strcmp(path, "/tmp") == 0);
    CHECK_EQUAL(oct_toolbox_path(&spec, path, 4), bdNamErr);
}

static void a_bad_path_zeroes_the_specification(void)
{
    static const struct {
        const char *path;
        OSErr result;
    } paths[] = {{":no:f", dirNFErr}, {":file:f", dirNFErr}, {"Disk:f", nsvErr},
                 {"Disk:", nsvErr},   {"Host::", dirNFErr},  {"..", bdNamErr},
                 {".", bdNamErr},     {":..:f", bdNamErr}};
    FSSpec spec;
    Str255 name;
    write_host_file("file", text_bytes(""));
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        memset(&spec, 1, sizeof spec);
        CHECK_EQUAL(FSMakeFSSpec(0, 0, P(paths[i].path), &spec), paths[i].result);
        CHECK(!spec.vRefNum && !spec.parID && !spec.name[0]);
    }
    CHECK(FSMakeFSSpec(-2, 0, P("f"), &spec) == nsvErr &&
          FSMakeFSSpec(0, 999, P("f"), &spec) == dirNFErr);
    memset(name, 64, sizeof name);
    CHECK_EQUAL(FSMakeFSSpec(0, 0, name, &spec), bdNamErr);
    CHECK_EQUAL(FSpDelete(&spec), bdNamErr);
}

static void a_name_stays_one_name(void)
{
    long id;
    CHECK(FSpDirCreate(spec_of("in"), 0, &id) == noErr && HSetVol(NULL, -1, id) == noErr);
    CHECK(create("../up") == noErr && create("/a/b") == noErr && create("...") == noErr);
    CHECK(count_entries("in") == 6 && count_entries(".") == 1);
    CHECK(OCT_OS_WINDOWS || (exists("in/..:up") && exists("in/:a:b")));
    CHECK_EQUAL(create("../UP"), dupFNErr);

    /* Programs edit a specification's name. */
    static const char *const bad[] = {"\2..", "\1.", "\3::x", "\3a\0b", "\x40", "\3._x"};
    FSSpec spec = *spec_of("x");
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        memcpy(spec.name, bad[i], bad[i][0] < 4 ? (size_t)bad[i][0] + 1 : 1);
        CHECK_EQUAL(FSpCreate(&spec, TEXT, TEXT, 0), bdNamErr);
    }
}

static void every_character_goes_to_the_host_and_back(void)
{
    char path[4096];
    FSSpec spec = *spec_of("x?"), back;
    for (int character = 1; character < 256; character++) {
        if (character == ':')
            continue;
        spec.name[1] = '-';
        spec.name[2] = (uint8_t)character;
        CHECK_EQUAL(oct_toolbox_path(&spec, path, sizeof path), noErr);
        CHECK_EQUAL(oct_toolbox_spec(path, &back), fnfErr);
        CHECK(back.parID == spec.parID && memcmp(back.name, spec.name, 3) == 0);
    }
}

static void names_ignore_case_and_composition_but_not_accents(void)
{
    write_host_file("Cafe\xCC\x81 \xE2\x84\xA2", text_bytes("decomposed"));
    CHECK(fork_holds("CAF\x83 \xAA", false, text_bytes("decomposed")));
    CHECK(create("caf\x8E \xAA") == dupFNErr && create("cafe \xAA") == noErr);
    CHECK(create("\x87") == noErr && exists("\xC3\xA1") && create("\xE7") == dupFNErr);
}

static void an_exact_name_comes_before_another_case(void)
{
    NEEDS_POSIX("names");
    write_host_file("same", text_bytes("lower"));
    write_host_file("SAME", text_bytes("upper"));
    CHECK(fork_holds("same", false, text_bytes("lower")) &&
          fork_holds("Same", false, text_bytes("upper")));
}

static void any_host_name_has_a_specification(void)
{
    char path[200], names[][100] = {"\xE6\x97\xA5\xE6\x9C\xAC", "\xE6\x97\xA5", "bad \xFF", "", ""};
    FSSpec spec;
    if (OCT_OS_WINDOWS || OCT_OS_WASM) /* whose names are always Unicode */
        strcpy(names[2], "\xF0\x9F\x92\xBE");
    memset(names[3], 'x', 64);
    memset(names[4], 'x', 65);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        snprintf(path, sizeof path, "/%.90s/%.90s", names[i], names[i]);
        write_host_file(path + 1, text_bytes(""));
        CHECK(oct_toolbox_spec(path + 1, &spec) == noErr && spec.name[0] <= 31);
        CHECK(leads_to(&spec, path));
    }
    CHECK(oct_toolbox_spec(".", &spec) == noErr && leads_to(&spec, ""));
    CHECK(oct_toolbox_spec("new", &spec) == fnfErr && leads_to(&spec, "/new"));
    CHECK(oct_toolbox_spec("no/new", &spec) == dirNFErr && oct_toolbox_spec("", &spec) == bdNamErr);
}

static void directories_keep_their_ids(void)
{
    long id, here, now;
    short volume;
    Str27 name;
    CHECK(HGetVol(name, &volume, &here) == noErr && volume == -1 && is_string(name, "Host"));
    CHECK(FSpDirCreate(spec_of("d"), 0, &id) == noErr &&
          FSpDirCreate(spec_of("D"), 0, &now) == dupFNErr);
    CHECK_EQUAL(spec_of(":D:x")->parID, id);
    CHECK(HSetVol(P(":d"), 0, 0) == noErr && HGetVol(NULL, NULL, &now) == noErr && now == id);
    CHECK(Create(P("f"), 0, TEXT, TEXT) == noErr && exists("d/f"));
    CHECK(HSetVol(P("f"), 0, 0) == dirNFErr && HSetVol(NULL, volume, here) == noErr);
    CHECK(FSpDelete(spec_of("d")) == fBsyErr && HDelete(volume, id, P("F")) == noErr);
    CHECK(FSpGetFInfo(spec_of("d"), &(FInfo){0}) == fnfErr &&
          FSpOpenDF(spec_of("d"), 0, &volume) == fnfErr);
    CHECK_EQUAL(FSpDelete(spec_of("d")), noErr);
    CHECK_EQUAL(FSpDelete(spec_of("d")), fnfErr);
    CHECK_EQUAL(HCreate(-1, id, P("f"), TEXT, TEXT), dirNFErr);
}

static void a_link_has_the_id_of_its_directory(void)
{
    long id;
    CHECK(FSpDirCreate(spec_of("d"), 0, &id) == noErr && symlink("d", "link") == 0);
    CHECK_EQUAL(spec_of(":link:x")->parID, id);
}

static void finder_information_is_kept(void)
{
    FInfo info, set = {DATA, TEXT, kIsInvisible | 1, {-2, 3}, -4};
    CHECK(FSpGetFInfo(spec_of("f"), &info) == fnfErr && FSpSetFInfo(spec_of("f"), &set) == fnfErr);
    write_host_file("f", text_bytes("data"));
    CHECK(HGetFInfo(0, 0, P("f"), &info) == noErr && info.fdType == CODE("\?\?\?\?") &&
          !info.fdFlags);
    CHECK(HSetFInfo(0, 0, P("f"), &set) == noErr && FSpGetFInfo(spec_of("f"), &info) == noErr);
    CHECK(sizeof info == 16 && memcmp(&info, &set, sizeof info) == 0);
    CHECK(memcmp(apple_entry(read_host_file("._f"), 9).at, "DATATEXT\x40\1\xFF\xFE\0\3\xFF\xFC",
                 16) == 0);

    /* A file removed on the host leaves its sidecar behind. */
    remove("f");
    CHECK(FSpGetFInfo(spec_of("f"), &info) == fnfErr && create("f") == noErr);
    CHECK(FSpGetFInfo(spec_of("f"), &info) == noErr && info.fdType == TEXT && !info.fdFlags);
}

static void check_position(short file, long mark, long length)
{
    long found;
    CHECK(GetFPos(file, &found) == noErr && found == mark);
    CHECK(GetEOF(file, &found) == noErr && found == length);
}

static void exercise(short file)
{
    char text[16] = "";
    long count = 10;
    CHECK(FSWrite(file, &count, "0123456789") == noErr && count == 10);
    CHECK_EQUAL(SetFPos(file, fsFromStart, 11), eofErr);
    CHECK(SetFPos(file, fsFromMark, -11) == posErr && SetFPos(file, fsAtMark, 5) == noErr);
    check_position(file, 10, 10);
    CHECK(SetFPos(file, fsFromLEOF, -4) == noErr && FSRead(file, &count, text) == eofErr);
    CHECK(count == 4 && strcmp(text, "6789") == 0);
    CHECK(SetFPos(file, fsFromMark, -4) == noErr && FSRead(file, &count, text) == noErr);
    CHECK(FSRead(file, &(long){0}, NULL) == noErr && FSRead(file, &(long){-1}, text) == paramErr);
    CHECK(SetEOF(file, 3) == noErr && SetEOF(file, 5) == noErr && SetEOF(file, -1) == paramErr);
    check_position(file, 3, 5);
    CHECK(FSWrite(file, &(long){1}, "x") == noErr && FSClose(file) == noErr);
    CHECK(FSClose(file) == rfNumErr && FSRead(file, &count, text) == rfNumErr && count == 0);
}

static void each_kind_of_fork_reads_and_writes_alike(void)
{
    short file;
    struct bytes expected = {0};
    append(&expected, "012x", 5);
    write_host_file("plain", text_bytes(""));
    write_host_file("single", apple_single(text_bytes(""), text_bytes("")));
    for (int i = 0; i < 4; i++) {
        const char *name = i / 2 ? "single" : "plain";
        CHECK_EQUAL((i % 2 ? HOpenRF : HOpenDF)(0, 0, P(name), fsRdWrPerm, &file), noErr);
        exercise(file);
        CHECK(fork_holds(name, i % 2, expected) && fork_holds(name, false, expected));
    }
    CHECK(host_file_holds("plain", expected) && count_entries(".") == 3);
}

/* Reads a byte at a time. */
static bool goes_on_with(short file, const char *text)
{
    char byte;
    while (*text && FSRead(file, &(long){1}, &byte) == noErr && byte == *text)
        text++;
    return !*text;
}

static void small_reads_give_the_bytes_of_a_large_one(void)
{
    struct bytes bytes = {0};
    uint8_t piece[2000];
    short file;

    append(&bytes, NULL, 50000);
    test_fill(bytes.at, bytes.size, 1);
    write_host_file("plain", bytes);
    write_host_file("single", apple_single(bytes, text_bytes("after the data")));
    for (int round = 0; round < 20; round++) {
        OSErr result = HOpen(0, 0, P(round % 2 ? "plain" : "single"), fsRdPerm, &file);
        size_t mark = 0;
        while (result == noErr) {
            long count = (long)test_random_size(sizeof piece);
            if (test_random_below(50) == 0)
                CHECK(SetFPos(file, fsFromStart, (long)(mark -= mark / 8)) == noErr);
            result = FSRead(file, &count, piece);
            CHECK_AT_MOST(mark + (size_t)count, bytes.size);
            CHECK(memcmp(piece, bytes.at + mark, (size_t)count) == 0);
            mark += (size_t)count;
        }
        CHECK(result == eofErr && mark == bytes.size && FSClose(file) == noErr);
    }
}

static void overwrite_on_the_host(long offset, const char *text)
{
    FILE *stream = fopen("f", "r+b");
    CHECK(stream && fseek(stream, offset, SEEK_SET) == 0 && fputs(text, stream) >= 0);
    CHECK(fclose(stream) == 0);
}

static void reading_ahead_hides_no_change(void)
{
    short reader, writer;

    write_host_file("f", text_bytes("abcdefghij"));
    CHECK(HOpen(0, 0, P("f"), fsRdPerm, &reader) == noErr && FSOpen(P("f"), 0, &writer) == noErr);
    CHECK(goes_on_with(reader, "ab"));
    CHECK(FSWrite(writer, &(long){3}, "ABC") == noErr && goes_on_with(reader, "C"));
    CHECK(goes_on_with(reader, "d") && SetEOF(writer, 4) == noErr);
    CHECK(FSRead(reader, &(long){1}, &(char){0}) == eofErr && FSClose(writer) == noErr);

    overwrite_on_the_host(4, "wxyz");
    CHECK(goes_on_with(reader, "wx"));
    overwrite_on_the_host(6, "Y");
    CHECK(SetFPos(reader, fsFromMark, 0) == noErr && goes_on_with(reader, "Y"));

    CHECK(HOpen(0, 0, P("f"), fsRdWrShPerm, &reader) == noErr);
    CHECK(goes_on_with(reader, "AB"));
    overwrite_on_the_host(2, "!");
    CHECK(goes_on_with(reader, "!"));
}

static void a_fork_has_one_writer(void)
{
    short first, second;
    CHECK(FSOpen(P("f"), 0, &first) == fnfErr && create("f") == noErr);
    CHECK(FSOpen(P("f"), 0, &first) == noErr && HOpen(0, 0, P("F"), fsWrPerm, &second) == opWrErr);
    CHECK(FSOpen(P("f"), 0, &second) == noErr && SetEOF(second, 1) == wrPermErr);
    CHECK(FSWrite(first, &(long){2}, "ab") == noErr && FSpDelete(spec_of("F")) == fBsyErr);
    check_position(second, 0, 2);
    CHECK(FSClose(first) == noErr && FSClose(second) == noErr);
    CHECK_EQUAL(FSpOpenDF(spec_of("f"), fsRdWrShPerm, &first), noErr);
    CHECK_EQUAL(FSpOpenDF(spec_of("f"), fsRdWrShPerm, &second), noErr);
    CHECK_EQUAL(FSpOpenDF(spec_of("f"), fsRdWrPerm, &second), opWrErr);
    CHECK_EQUAL(FSpOpenRF(spec_of("f"), fsRdWrPerm, &first), noErr);
    CHECK_EQUAL(FSpOpenRF(spec_of("f"), fsRdWrPerm, &second), opWrErr);
}

static void a_locked_file_stays_as_it_is(void)
{
    short file;
    CHECK(create("f") == noErr && chmod("f", 0444) == 0);
    CHECK(FSpOpenDF(spec_of("f"), fsWrPerm, &file) == permErr &&
          FSpOpenRF(spec_of("f"), fsWrPerm, &file) == permErr);
    CHECK(FSpDelete(spec_of("f")) == fLckdErr &&
          FSpSetFInfo(spec_of("f"), &(FInfo){0}) == fLckdErr);
    CHECK(FSpOpenDF(spec_of("f"), fsCurPerm, &file) == noErr &&
          FSWrite(file, &(long){1}, "x") == wrPermErr);
}

static void a_pipe_is_no_file(void)
{
    short file;
    CHECK(mkfifo("pipe", 0666) == 0 && mkfifo("f.rsrc", 0666) == 0 && create("f") == noErr);
    CHECK_EQUAL(FSpOpenDF(spec_of("pipe"), fsRdPerm, &file), fnfErr);
    CHECK_RES(OpenResFile(P("f")), eofErr);
}

static void folders_are_found(void)
{
    char path[4096];
    struct stat status;
    FSSpec spec = {.name = "\1f"};
    long again;
    NEEDS_POSIX("folders");
    CHECK(getcwd(path, sizeof path) && setenv("HOME", path, 1) == 0 &&
          setenv("TMPDIR", path, 1) == 0);
    unsetenv("XDG_CONFIG_HOME");
    CHECK_EQUAL(
        FindFolder(kOnSystemDisk, kPreferencesFolderType, false, &spec.vRefNum, &spec.parID),
        fnfErr);
    CHECK_EQUAL(FindFolder(kOnSystemDisk, kPreferencesFolderType, true, &spec.vRefNum, &spec.parID),
                noErr);
    CHECK(leads_to(&spec, "/.config/f"));
    CHECK_EQUAL(FindFolder(0, DATA, true, &spec.vRefNum, &again), fnfErr);
    CHECK_EQUAL(FindFolder(-1, kTemporaryFolderType, true, &spec.vRefNum, &spec.parID), noErr);
    CHECK(FindFolder(0, kTemporaryFolderType, false, &spec.vRefNum, &again) == noErr &&
          again == spec.parID);
    CHECK(FSMakeFSSpec(-1, again, NULL, &spec) == noErr &&
          oct_toolbox_path(&spec, path, sizeof path) == noErr);
    CHECK(stat(path, &status) == 0 && (status.st_mode & 0777) == 0700 && count_entries(".") == 2);
}

int main(void)
{
    RUN_IN_FOLDER(colon_paths_are_followed);
    RUN_IN_FOLDER(full_paths_start_at_the_volume);
    RUN_IN_FOLDER(a_bad_path_zeroes_the_specification);
    RUN_IN_FOLDER(a_name_stays_one_name);
    RUN_IN_FOLDER(every_character_goes_to_the_host_and_back);
    RUN_IN_FOLDER(names_ignore_case_and_composition_but_not_accents);
    RUN_IN_FOLDER(an_exact_name_comes_before_another_case);
    RUN_IN_FOLDER(any_host_name_has_a_specification);
    RUN_IN_FOLDER(directories_keep_their_ids);
    RUN_IN_FOLDER(a_link_has_the_id_of_its_directory);
    RUN_IN_FOLDER(finder_information_is_kept);
    RUN_IN_FOLDER(each_kind_of_fork_reads_and_writes_alike);
    RUN_IN_FOLDER(small_reads_give_the_bytes_of_a_large_one);
    RUN_IN_FOLDER(reading_ahead_hides_no_change);
    RUN_IN_FOLDER(a_fork_has_one_writer);
    RUN_IN_FOLDER(a_locked_file_stays_as_it_is);
    RUN_IN_FOLDER(a_pipe_is_no_file);
    RUN_IN_FOLDER(folders_are_found);
    return 0;
}
