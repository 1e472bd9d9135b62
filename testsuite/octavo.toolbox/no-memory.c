/* Each allocation of an editing session fails in turn, by the checking build's `fail` option. */
#include "helpers.h"

#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    NOTHING_FAILED = 10,
    SOMETHING_FAILED
};

static int outcome = NOTHING_FAILED;

/* Only one allocation fails, so a second try must succeed. */
static bool must_retry(OSErr result)
{
    if (result == noErr)
        return false;
    CHECK(outcome == NOTHING_FAILED && result == memFullErr);
    outcome = SOMETHING_FAILED;
    return true;
}

#define PERSIST(call) while ((void)(call), must_retry(ResError()))

static void edit(void)
{
    FSSpec spec;
    Handle handle;
    short file;
    while (must_retry(FSMakeFSSpec(0, 0, P("F"), &spec)))
        continue;
    PERSIST (file = FSpOpenResFile(&spec, fsRdWrPerm))
        CHECK_EQUAL(file, -1);
    PERSIST (handle = GetResource(DATA, 128))
        CHECK(!handle);
    PERSIST (SetResInfo(handle, 128, P("Renamed")))
        CHECK(GetNamedResource(DATA, P("First")));
    PERSIST (SetResourceSize(handle, 2))
        CHECK_EQUAL(SizeResource(handle), 3);
    while (must_retry(PtrToHand("added", &handle, 5)))
        continue;
    PERSIST (AddResource(handle, CODE("NEW "), 1, P("Added")))
        CHECK_EQUAL(Count1Types(), 2);
    EmptyHandle(handle);
    if (MemError() == memPurErr)
        CHECK(holds_text(handle, "added"));
    PERSIST (LoadResource(handle))
        CHECK(!*handle);
    PERSIST (UpdateResFile(file))
        CHECK_EQUAL(count_entries("."), 1);
    CHECK_RES(CloseResFile(file), noErr);
}

static int edit_and_check(size_t failing)
{
    char serial[24];
    snprintf(serial, sizeof serial, "%zu", failing);
    write_host_file("f", apple_single(text_bytes("data"), sample_fork()));
    set_option("fail", serial);
    edit();
    set_option("fail", "0");
    open_resource_file("f", fsRdPerm);
    CHECK(holds_text(GetNamedResource(DATA, P("Renamed")), "on"));
    CHECK(holds_text(GetResource(CODE("NEW "), 1), "added"));
    return outcome;
}

static void a_failed_allocation_changes_nothing(void)
{
    size_t failures = 0, last_failure = 0;
    for (size_t serial = 1; serial < 200; serial++) {
        int status;
        if (fork() == 0)
            _exit(edit_and_check(serial));
        CHECK(wait(&status) > 0 && WIFEXITED(status) && WEXITSTATUS(status) >= NOTHING_FAILED);
        if (WEXITSTATUS(status) == SOMETHING_FAILED) {
            failures++;
            last_failure = serial;
        }
    }
    CHECK(failures > 20 && last_failure < 180);
}

int main(void)
{
    RUN_IN_FOLDER(a_failed_allocation_changes_nothing);
    return 0;
}
