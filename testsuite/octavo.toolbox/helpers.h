/* What the Toolbox tests share. */
#ifndef HELPERS_H
#define HELPERS_H

#include "test.h"

#include <Carbon.h>
#include <octavo-system.h>

#include <string.h>

#define CODE(text)                                                                                 \
    ((OSType)(text)[0] << 24 | (OSType)(text)[1] << 16 | (OSType)(text)[2] << 8 | (OSType)(text)[3])
#define DATA CODE("DATA")
#define TEXT CODE("TEXT")

/* Runs a case in a new, empty working directory. */
#define RUN_IN_FOLDER(function) (enter_new_folder(), RUN(function))

/* Makes a call, and checks what ResError then says. */
#define CHECK_RES(call, code) ((void)(call), CHECK_EQUAL(ResError(), code))

/* Ends the case as UNSUPPORTED on Windows, whose own rules octavo.windows tests. */
#define NEEDS_POSIX(what) (OCT_OS_WINDOWS ? test_unsupported("it is about POSIX's " what) : (void)0)

void enter_new_folder(void);
void set_option(const char *name, const char *value);

/* These results stay valid for a few more calls. */
StringPtr pascal_string(const char *text);
const FSSpec *spec_of(const char *mac_path);
#define P pascal_string

bool is_string(ConstStringPtr string, const char *text);

/* Bytes, for making and reading host files without the library. */
struct bytes {
    uint8_t *at;
    size_t size;
};

struct bytes text_bytes(const char *text);
void append(struct bytes *bytes, const void *more, size_t size); /* NULL stands for zeros */
void append_number(struct bytes *bytes, size_t number, size_t size);
size_t number_at(struct bytes bytes, size_t offset, size_t size);
void set_number(struct bytes bytes, size_t offset, size_t number, size_t size);
bool is_equal(struct bytes a, struct bytes b);

/* Makes the directories too. */
void write_host_file(const char *path, struct bytes bytes);
struct bytes read_host_file(const char *path);
bool host_file_holds(const char *path, struct bytes bytes);
bool exists(const char *path);
size_t count_entries(const char *directory);

/* Containers, encoded from their descriptions. All have the type TEXT and the creator ttxt.
 * The sample fork has DATA 128 "First" = "one", DATA -5 = "" and TEXT 128 "Runs" = SAMPLE_RUNS. */
#define SAMPLE_RUNS "aaaaaaaa\x90\x90\x90\x90 \x90z"

struct entry {
    uint32_t id;
    struct bytes bytes;
    size_t gap; /* before it */
};

struct bytes sample_fork(void);
struct bytes sample_info(void);
struct bytes apple_file(bool is_single, const struct entry *entries, size_t count);
struct bytes apple_double(struct bytes fork);
struct bytes apple_single(struct bytes data, struct bytes fork);
struct bytes apple_entry(struct bytes file, uint32_t id); /* points into the file */
struct bytes macbinary(int version, struct bytes data, struct bytes fork);
struct bytes binhex(const char *preamble, const char *line_end, struct bytes data,
                    struct bytes fork);

void check_sample_resources(void);

/* Through the library. */
short new_resource_file(const char *mac_path);
short open_resource_file(const char *mac_path, SInt8 permission);
Handle text_handle(const char *text);
bool holds_text(Handle handle, const char *text);
Handle add_text(ResType type, short id, const char *name, const char *text);
bool fork_holds(const char *mac_path, bool is_resource_fork, struct bytes bytes);

/* Makes the file "f" of any bytes and reads all of it; with `writing`, saves it and reads it again.
 * Checks that each result is a documented one, and returns the Resource Manager's. */
OSErr exercise_file(struct bytes bytes, bool writing);

#endif
