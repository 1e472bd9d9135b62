/* What the Toolbox tests share. */
#define _FILE_OFFSET_BITS 64 /* or readdir fails under a 32-bit emulator */

#include "helpers.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

void enter_new_folder(void)
{
    char path[4096];
    const char *parent = getenv("TMPDIR");
    static unsigned count;
    int result;
    do {
        snprintf(path, sizeof path, "%s/case-%ld-%u", parent ? parent : "/tmp", (long)getpid(),
                 count++);
        result = mkdir(path, 0700);
    } while (result != 0 && errno == EEXIST);
    CHECK(result == 0 && chdir(path) == 0);
}

void set_option(const char *name, const char *value)
{
    CHECK_EQUAL(oct_set_option(name, value), 0);
}

StringPtr pascal_string(const char *text)
{
    static _Thread_local Str255 strings[8];
    static _Thread_local size_t next;
    StringPtr string = strings[next++ % COUNT_OF(strings)];
    string[0] = (uint8_t)strlen(text);
    memcpy(string + 1, text, string[0]);
    return string;
}

const FSSpec *spec_of(const char *mac_path)
{
    static FSSpec specs[8];
    static size_t next;
    FSSpec *spec = &specs[next++ % COUNT_OF(specs)];
    OSErr result = FSMakeFSSpec(0, 0, P(mac_path), spec);
    CHECK(result == noErr || result == fnfErr);
    return spec;
}

bool is_string(ConstStringPtr string, const char *text)
{
    return string[0] == strlen(text) && memcmp(string + 1, text, string[0]) == 0;
}

struct bytes text_bytes(const char *text)
{
    struct bytes bytes = {0};
    append(&bytes, text, strlen(text));
    return bytes;
}

void append(struct bytes *bytes, const void *more, size_t size)
{
    bytes->at = realloc(bytes->at, bytes->size + size + 1);
    CHECK(bytes->at);
    if (more)
        memcpy(bytes->at + bytes->size, more, size);
    else
        memset(bytes->at + bytes->size, 0, size);
    bytes->size += size;
}

void append_number(struct bytes *bytes, size_t number, size_t size)
{
    append(bytes, NULL, size);
    set_number(*bytes, bytes->size - size, number, size);
}

size_t number_at(struct bytes bytes, size_t offset, size_t size)
{
    size_t number = 0;
    CHECK(offset + size <= bytes.size);
    for (size_t i = 0; i < size; i++)
        number = number << 8 | bytes.at[offset + i];
    return number;
}

void set_number(struct bytes bytes, size_t offset, size_t number, size_t size)
{
    CHECK(offset + size <= bytes.size);
    for (; size > 0; size--, number >>= 8)
        bytes.at[offset + size - 1] = (uint8_t)number;
}

bool is_equal(struct bytes a, struct bytes b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.at, b.at, a.size) == 0);
}

void write_host_file(const char *path, struct bytes bytes)
{
    char directory[4096];
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        snprintf(directory, sizeof directory, "%.*s", (int)(slash - path), path);
        mkdir(directory, 0777);
    }
    remove(path); /* some file systems flush a file that is cut to nothing and written again */
    FILE *file = fopen(path, "wb");
    CHECK(file && (bytes.size == 0 || fwrite(bytes.at, bytes.size, 1, file) == 1));
    CHECK(fclose(file) == 0);
}

struct bytes read_host_file(const char *path)
{
    struct bytes bytes = {0};
    char buffer[4096];
    FILE *file = fopen(path, "rb");
    CHECK(file);
    for (size_t size; (size = fread(buffer, 1, sizeof buffer, file)) > 0;)
        append(&bytes, buffer, size);
    fclose(file);
    return bytes;
}

bool host_file_holds(const char *path, struct bytes bytes)
{
    struct bytes found = read_host_file(path);
    bool is_same = is_equal(found, bytes);
    free(found.at);
    return is_same;
}

bool exists(const char *path)
{
    return access(path, F_OK) == 0;
}

size_t count_entries(const char *directory)
{
    size_t count = 0;
    DIR *stream = opendir(directory);
    CHECK(stream);
    while (readdir(stream))
        count++;
    closedir(stream);
    return count - 2;
}

short open_resource_file(const char *mac_path, SInt8 permission)
{
    short file = FSpOpenResFile(spec_of(mac_path), permission);
    CHECK_EQUAL(ResError(), noErr);
    CHECK(file > 0);
    return file;
}

short new_resource_file(const char *mac_path)
{
    CHECK_RES(FSpCreateResFile(spec_of(mac_path), CODE("ttxt"), TEXT, smSystemScript), noErr);
    return open_resource_file(mac_path, fsRdWrPerm);
}

Handle text_handle(const char *text)
{
    Handle handle;
    CHECK_EQUAL(PtrToHand(text, &handle, (long)strlen(text)), noErr);
    return handle;
}

bool holds_text(Handle handle, const char *text)
{
    return handle && *handle && GetHandleSize(handle) == (Size)strlen(text) &&
           memcmp(*handle, text, strlen(text)) == 0;
}

Handle add_text(ResType type, short id, const char *name, const char *text)
{
    Handle handle = text_handle(text);
    CHECK_RES(AddResource(handle, type, id, P(name)), noErr);
    return handle;
}

bool fork_holds(const char *mac_path, bool is_resource_fork, struct bytes bytes)
{
    short file;
    long count = (long)bytes.size + 1;
    uint8_t *found = malloc(bytes.size + 1);
    CHECK_EQUAL((is_resource_fork ? FSpOpenRF : FSpOpenDF)(spec_of(mac_path), fsRdPerm, &file),
                noErr);
    bool is_same = FSRead(file, &count, found) == eofErr &&
                   is_equal(bytes, (struct bytes){found, (size_t)count});
    CHECK_EQUAL(FSClose(file), noErr);
    free(found);
    return is_same;
}

void check_sample_resources(void)
{
    CHECK_EQUAL(Count1Resources(TEXT), 1);
    CHECK(holds_text(Get1NamedResource(DATA, P("First")), "one"));
    CHECK(holds_text(Get1Resource(DATA, -5), ""));
    CHECK(holds_text(Get1Resource(TEXT, 128), SAMPLE_RUNS));
}
