/* The Toolbox on Windows' names, paths and sharing rules. */
#include <windows.h>
#undef TEXT

#include "helpers.h"

#include <process.h>
#include <stdio.h>
#include <stdlib.h>

static const char *native_path(const char *mac_path)
{
    static char path[4096];
    CHECK_EQUAL(oct_toolbox_path(spec_of(mac_path), path, sizeof path), noErr);
    return path;
}

static void names_that_windows_refuses_are_files_too(void)
{
    static const char *const names[] = {"a/b",  "a\\b", "Why?", "*",       "<\"|>", "Icon\r",
                                        "etc.", "gap ", "AUX",  "nul.txt", "..."};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        short file = new_resource_file(names[i]);
        add_text(DATA, 1, "", names[i]);
        CHECK_RES(CloseResFile(file), noErr);
    }
    CHECK_EQUAL(count_entries("."), 2 * COUNT_OF(names));
    CHECK(GetFileAttributesW(L"Why\xF025") != INVALID_FILE_ATTRIBUTES);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        FSSpec spec;
        CHECK(oct_toolbox_spec(native_path(names[i]), &spec) == noErr &&
              is_string(spec.name, names[i]));
        short file = open_resource_file(names[i], fsRdPerm);
        CHECK(holds_text(Get1Resource(DATA, 1), names[i]));
        CloseResFile(file);
        CHECK_EQUAL(FSpDelete(&spec), noErr);
    }
    CHECK_EQUAL(count_entries("."), 0);
}

static void a_path_may_have_any_form(void)
{
    char full[MAX_PATH], verbatim[MAX_PATH + 4];
    FSSpec spec;
    write_host_file("Data/Level", text_bytes("one"));
    CHECK(GetFullPathNameA("Data\\Level", sizeof full, full, NULL));
    snprintf(verbatim, sizeof verbatim, "\\\\?\\%s", full);
    const char *forms[] = {"Data\\Level", "Data/Level", ".\\x\\..\\Data\\Level",
                           full,          full + 2,     verbatim};
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        CHECK(oct_toolbox_spec(forms[i], &spec) == noErr && is_string(spec.name, "Level") &&
              spec.parID == spec_of(":data:x")->parID);
    CHECK(strcmp(native_path(":DATA:level"), full) == 0);
    CHECK(oct_toolbox_spec("Data\\", &spec) == noErr && is_string(spec.name, "Data"));
    CHECK_EQUAL(oct_toolbox_path(&spec, full, 0), bdNamErr);
}

static void drives_are_the_folders_of_the_volume(void)
{
    FSSpec spec;
    CHECK(_stricmp(native_path("Host:c:WINDOWS"), "C:\\windows") == 0);
    CHECK(strcmp(native_path("Host:C:"), "C:\\") == 0);
    CHECK(oct_toolbox_spec("c:\\", &spec) == noErr && spec.parID == fsRtDirID);
    CHECK_EQUAL(FSMakeFSSpec(0, 0, P("Host:Games"), &spec), fnfErr);
    CHECK(FSpCreate(&spec, TEXT, TEXT, 0) != noErr);
}

static void a_path_is_UTF_8_or_in_the_code_page(void)
{
    FSSpec spec;
    CHECK_EQUAL(FSpCreate(spec_of("caf\x8E"), TEXT, TEXT, 0), noErr);
    CHECK(GetFileAttributesW(L"caf\xE9") != INVALID_FILE_ATTRIBUTES);
    CHECK(strstr(native_path("CAF\x83"), "\\caf\xC3\xA9"));
    CHECK_EQUAL(oct_toolbox_spec("caf\xC3\xA9", &spec), noErr);
    if (GetACP() == 1252)
        CHECK_EQUAL(oct_toolbox_spec("caf\xE9", &spec), noErr);
}

static void a_path_may_be_longer_than_MAX_PATH(void)
{
    const char *name = "A folder with a name of some length";
    for (int depth = 0; depth < 10; depth++) {
        long id;
        CHECK(FSpDirCreate(spec_of(name), 0, &id) == noErr && HSetVol(NULL, -1, id) == noErr);
    }
    CHECK_RES(CloseResFile(new_resource_file("f")), noErr);
    CHECK(strncmp(native_path("f"), "\\\\?\\", 4) == 0);
}

static void a_reader_and_the_attributes_outlast_an_update(void)
{
    write_host_file("._f", apple_double(sample_fork()));
    CHECK(SetFileAttributesA("._f", FILE_ATTRIBUTE_HIDDEN));
    short reader = open_resource_file("f", fsRdPerm), writer = open_resource_file("f", fsRdWrPerm);
    for (short id = 1; id <= 3; id++) {
        add_text(DATA, id, "", "added");
        CHECK_RES(UpdateResFile(writer), noErr);
    }
    CloseResFile(writer);
    check_sample_resources();
    CHECK(!Get1Resource(DATA, 1));
    CloseResFile(reader);
    CHECK(count_entries(".") == 1 && GetFileAttributesA("._f") & FILE_ATTRIBUTE_HIDDEN);
}

/* Most programs let nobody replace a file that they have open. */
static void an_update_that_another_program_blocks_loses_nothing(void)
{
    write_host_file("f", sample_fork());
    short file = open_resource_file("f", fsRdWrPerm);
    FILE *other = fopen("f", "rb");
    add_text(DATA, 1, "", "added");
    CHECK_RES(UpdateResFile(file), opWrErr);
    CHECK(fclose(other) == 0 && count_entries(".") == 1);
    CHECK_RES(CloseResFile(file), noErr);
    open_resource_file("f", fsRdPerm);
    CHECK(holds_text(Get1Resource(DATA, 1), "added"));
}

static intptr_t error_in_another_process(void)
{
    return -_spawnl(_P_WAIT, __argv[0], "other", "open", NULL);
}

static void another_process_cannot_write_too(void)
{
    write_host_file("f", sample_fork());
    short file = open_resource_file("f", fsRdWrPerm);
    CHECK_EQUAL(error_in_another_process(), opWrErr);
    add_text(DATA, 1, "", "added");
    CHECK_RES(UpdateResFile(file), noErr);
    CHECK_EQUAL(error_in_another_process(), opWrErr);
    CloseResFile(file);
    CHECK_EQUAL(error_in_another_process(), noErr);
}

static void folders_follow_the_environment(void)
{
    char here[MAX_PATH], path[MAX_PATH];
    FSSpec spec = {.name = "\1f"};
    CHECK(GetCurrentDirectoryA(sizeof here, here) && SetEnvironmentVariableA("APPDATA", here) &&
          SetEnvironmentVariableA("TMP", here));
    CHECK_EQUAL(FindFolder(0, kPreferencesFolderType, false, &spec.vRefNum, &spec.parID), noErr);
    CHECK_EQUAL(spec.parID, spec_of("f")->parID);
    CHECK_EQUAL(FindFolder(0, kTemporaryFolderType, true, &spec.vRefNum, &spec.parID), noErr);
    CHECK(oct_toolbox_path(&spec, path, sizeof path) == noErr && strstr(path, "\\octavo-"));
    CHECK_EQUAL(count_entries("."), 1);
}

int main(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "open") == 0) {
        FSpOpenResFile(spec_of("f"), fsRdWrPerm);
        return -ResError();
    }
    RUN_IN_FOLDER(names_that_windows_refuses_are_files_too);
    RUN_IN_FOLDER(a_path_may_have_any_form);
    RUN_IN_FOLDER(drives_are_the_folders_of_the_volume);
    RUN_IN_FOLDER(a_path_is_UTF_8_or_in_the_code_page);
    RUN_IN_FOLDER(a_path_may_be_longer_than_MAX_PATH);
    RUN_IN_FOLDER(a_reader_and_the_attributes_outlast_an_update);
    RUN_IN_FOLDER(an_update_that_another_program_blocks_loses_nothing);
    RUN_IN_FOLDER(another_process_cannot_write_too);
    RUN_IN_FOLDER(folders_follow_the_environment);
    return 0;
}
