/* macOS's real forks, on a stand-in: this program's open and stat take "FILE/..namedfork/rsrc" to a
 * file that is named after FILE's inode, and so follows it through a rename. */
#include "helpers.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *redirect(const char *path)
{
    static char other[4096];
    struct stat64 status;
    const char *suffix = strstr(path, "/..namedfork/rsrc");
    if (!suffix)
        return path;
    snprintf(other, sizeof other, "%.*s", (int)(suffix - path), path);
    if (fstatat64(AT_FDCWD, other, &status, 0) != 0)
        return path;
    snprintf(other, sizeof other, "forks/%llu", (unsigned long long)status.st_ino);
    return other;
}

int open64(const char *path, int flags, ...)
{
    return openat64(AT_FDCWD, redirect(path), flags, 0666);
}

int stat64(const char *path, struct stat64 *status)
{
    return fstatat64(AT_FDCWD, redirect(path), status, 0);
}

int access(const char *path, int mode)
{
    return faccessat(AT_FDCWD, redirect(path), mode, 0);
}

static void write_real_fork(const char *path, struct bytes fork)
{
    write_host_file(redirect(path), fork);
}

static void a_real_fork_is_replaced_with_its_file(void)
{
    short data;
    write_host_file("in/f", text_bytes("data"));
    write_real_fork("in/f/..namedfork/rsrc", sample_fork());
    const char *old = strdup(redirect("in/f/..namedfork/rsrc"));
    CHECK(link("in/f", "old") == 0 && FSpOpenDF(spec_of(":in:f"), fsRdWrPerm, &data) == noErr);
    short file = open_resource_file(":in:f", fsRdWrPerm);
    add_text(DATA, 1, "", "added");
    CHECK_RES(CloseResFile(file), noErr);
    CHECK(FSWrite(data, &(long){1}, "D") == noErr && FSClose(data) == noErr);

    CHECK(host_file_holds(old, sample_fork()) && host_file_holds("in/f", text_bytes("Data")));
    open_resource_file(":in:f", fsRdPerm);
    check_sample_resources();
    CHECK(holds_text(GetResource(DATA, 1), "added") && count_entries("in") == 1);
}

static void an_empty_real_fork_is_none(void)
{
    write_host_file("f", text_bytes("data"));
    write_real_fork("f/..namedfork/rsrc", text_bytes(""));
    CHECK_RES(OpenResFile(P("f")), eofErr);
    new_resource_file("f");
    CHECK(exists("._f"));
}

int main(void)
{
    RUN_IN_FOLDER(a_real_fork_is_replaced_with_its_file);
    RUN_IN_FOLDER(an_empty_real_fork_is_none);
    return 0;
}
