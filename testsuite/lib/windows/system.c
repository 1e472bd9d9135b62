/* See system.h. */
#include "system.h"

#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

#include <psapi.h>

enum {
    EXIT_ABORTED = 3
};

struct ending system_run_case(void (*function)(void), unsigned number, int errors)
{
    static wchar_t program[4096];
    char text[16];
    PROCESS_INFORMATION child;
    DWORD status;
    STARTUPINFOW start = {.cb = sizeof start,
                          .dwFlags = STARTF_USESTDHANDLES,
                          .hStdInput = GetStdHandle(STD_INPUT_HANDLE),
                          .hStdOutput = GetStdHandle(STD_OUTPUT_HANDLE),
                          .hStdError = (HANDLE)_get_osfhandle(errors)};
    (void)function;
    snprintf(text, sizeof text, "%u", number);
    SetEnvironmentVariableA(CASE_NUMBER_VARIABLE, text);
    GetModuleFileNameW(NULL, program, COUNT_OF(program));
    CHECK(CreateProcessW(program, GetCommandLineW(), NULL, NULL, TRUE, 0, NULL, NULL, &start,
                         &child));
    if (WaitForSingleObject(child.hProcess, SECONDS_PER_CASE * 1000) == WAIT_TIMEOUT)
        TerminateProcess(child.hProcess, WAIT_TIMEOUT);
    WaitForSingleObject(child.hProcess, INFINITE);
    GetExitCodeProcess(child.hProcess, &status);
    CloseHandle(child.hThread);
    CloseHandle(child.hProcess);
    return (struct ending){(long)status, status == EXIT_ABORTED};
}

int system_scratch_file(void)
{
    char directory[MAX_PATH], path[MAX_PATH];
    CHECK(GetTempPathA(sizeof directory, directory) && GetTempFileNameA(directory, "oct", 0, path));
    return open(path, O_RDWR | O_BINARY | O_TEMPORARY);
}

size_t system_resident_bytes(void)
{
    PROCESS_MEMORY_COUNTERS counters;
    CHECK(K32GetProcessMemoryInfo(GetCurrentProcess(), &counters, sizeof counters));
    return counters.WorkingSetSize;
}

bool test_is_readable(const void *address)
{
    MEMORY_BASIC_INFORMATION region;
    return VirtualQuery(address, &region, sizeof region) && region.State == MEM_COMMIT &&
           !(region.Protect & (PAGE_NOACCESS | PAGE_GUARD));
}

/* Tests compare what is written with text whose lines end as on Linux. */
__attribute__((constructor)) static void write_binary(void)
{
    _setmode(STDOUT_FILENO, O_BINARY);
    _setmode(STDERR_FILENO, O_BINARY);
}
