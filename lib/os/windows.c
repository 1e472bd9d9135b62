/* The Windows back end. A mapping is a reservation, whose pages are committed as they are wanted.
 *
 * Other systems let a page be read that was never touched, or has been purged. The engine does that
 * only to judge a bad pointer, and old programs do it to freed blocks. So a handler commits such a
 * page and lets the instruction run again. */
#include "backend.h"

#include <stdlib.h>
#include <string.h>
#include <windows.h>

/* ---- Memory ---- */

size_t oct_os_true_page_size(void)
{
    return 4 * KIB;
}

static bool commit_part(char *start, size_t size)
{
    return VirtualAlloc(start, size, MEM_COMMIT, PAGE_READWRITE) != NULL;
}

static bool decommit_part(char *start, size_t size)
{
    return VirtualFree(start, size, MEM_DECOMMIT);
}

/* Another thread may have committed the page since the fault. */
static LONG CALLBACK commit_on_fault(EXCEPTION_POINTERS *exception)
{
    const EXCEPTION_RECORD *record = exception->ExceptionRecord;
    char *address = (char *)record->ExceptionInformation[1];
    MEMORY_BASIC_INFORMATION region;
    struct mapping mapping;

    return record->ExceptionCode == EXCEPTION_ACCESS_VIOLATION &&
                   record->ExceptionInformation[0] != EXCEPTION_EXECUTE_FAULT &&
                   oct_mapping_at(address, &mapping) &&
                   VirtualQuery(address, &region, sizeof region) &&
                   (region.State == MEM_RESERVE ? commit_part(address, 1)
                                                : region.Protect == PAGE_READWRITE)
               ? EXCEPTION_CONTINUE_EXECUTION
               : EXCEPTION_CONTINUE_SEARCH;
}

/* A reservation cannot be trimmed, so one with a large alignment keeps its padding. */
char *oct_os_map_near(char *hint, size_t size, size_t alignment, bool sparse)
{
    static atomic_uint has_handler;
    DWORD saved_error = GetLastError();
    size_t padded;

    if (!oct_os_may_request() ||
        __builtin_add_overflow(size, excess(alignment, MAPPING_GRAIN), &padded))
        return NULL;
    if (!atomic_exchange(&has_handler, 1))
        AddVectoredExceptionHandler(true, commit_on_fault);

    char *origin = hint ? VirtualAlloc(hint, padded, MEM_RESERVE, PAGE_READWRITE) : NULL;
    if (!origin)
        origin = VirtualAlloc(NULL, padded, MEM_RESERVE, PAGE_READWRITE);

    struct mapping mapping = {align_up(origin, alignment), size, origin};
    if (origin && !((sparse || commit_part(mapping.start, size)) && oct_mapping_add(mapping))) {
        oct_os_release(&mapping);
        mapping.start = NULL;
    }
    SetLastError(saved_error);
    return mapping.start;
}

void oct_os_release(const struct mapping *mapping)
{
    VirtualFree(mapping->origin, 0, MEM_RELEASE);
}

/* Runs merge across reservations, but a call must stay within one. */
static bool each_part(bool (*act)(char *, size_t), const void *start, size_t size)
{
    DWORD saved_error = GetLastError();
    struct mapping mapping;

    for (char *next = (char *)start; size > 0 && oct_mapping_at(next, &mapping);) {
        size_t part = min_size(size, distance(next, mapping.start + mapping.size));

        if (!act(next, part))
            break;
        next += part;
        size -= part;
    }
    SetLastError(saved_error);
    return size == 0;
}

bool oct_os_commit(const void *start, size_t size)
{
    return oct_os_may_request() && each_part(commit_part, start, size);
}

bool oct_os_decommit(void *start, size_t size)
{
    return oct_os_may_request() && each_part(decommit_part, start, size);
}

/* Only what was committed is committed again. Should that fail, the handler tries later. */
static bool purge_part(char *start, size_t size)
{
    MEMORY_BASIC_INFORMATION region;

    for (size_t part; size > 0; start += part, size -= part) {
        if (!VirtualQuery(start, &region, sizeof region))
            return false;
        part = min_size(size, region.RegionSize);
        if (region.State != MEM_COMMIT)
            continue;
        if (!decommit_part(start, part))
            return false;
        VirtualAlloc(start, part, MEM_COMMIT, region.Protect);
    }
    return true;
}

bool oct_os_purge(void *start, size_t size)
{
    return oct_os_may_request() && each_part(purge_part, start, size);
}

bool oct_os_zero(void *start, size_t size)
{
    return oct_os_purge(start, size);
}

static bool close_part(char *start, size_t size)
{
    DWORD before;

    return VirtualProtect(start, size, PAGE_NOACCESS, &before);
}

static bool open_part(char *start, size_t size)
{
    DWORD before;

    return VirtualProtect(start, size, PAGE_READWRITE, &before);
}

bool oct_os_protect(void *start, size_t size, bool closed)
{
    return oct_os_may_request() && each_part(closed ? close_part : open_part, start, size);
}

bool oct_os_open_pages(void *start, size_t size, bool marked)
{
    return !marked && each_part(open_part, start, size);
}

bool oct_os_is_readable(const void *address)
{
    MEMORY_BASIC_INFORMATION region;

    return VirtualQuery(address, &region, sizeof region) && region.State == MEM_COMMIT &&
           !(region.Protect & (PAGE_NOACCESS | PAGE_GUARD | PAGE_EXECUTE));
}

size_t oct_os_address_limit(void)
{
    return SIZE_MAX;
}

/* ---- Threads ---- */

static void (*exit_handler)(void);

static void NTAPI on_loader_event(void *module, DWORD event, void *unused)
{
    (void)module, (void)unused;
    if (event == DLL_THREAD_DETACH && exit_handler)
        exit_handler();
}

/* The loader calls this list in a program as in a DLL. The section's name puts us after the
 * destructors of thread-local objects. */
__attribute__((section(".CRT$XLY"), used)) static const PIMAGE_TLS_CALLBACK loader_entry =
    on_loader_event;

bool oct_os_watch_threads(void (*exits)(void))
{
    exit_handler = exits;
    return true;
}

bool oct_os_watch_this_thread(void)
{
    return true;
}

int oct_os_hold_cancellation(void)
{
    return 0;
}

void oct_os_restore_cancellation(int state)
{
    (void)state;
}

unsigned oct_os_processors(void)
{
    SYSTEM_INFO info;

    GetSystemInfo(&info);
    return info.dwNumberOfProcessors;
}

bool oct_os_prepare_barrier(void)
{
    return true;
}

bool oct_os_barrier(void)
{
    FlushProcessWriteBuffers();
    return true;
}

/* A sleep lasts a clock tick, up to 16 ms, so it comes later than on other systems. */
void oct_os_yield(unsigned attempts)
{
    if (attempts < FIRST_SLEEP || attempts % 16 != FIRST_SLEEP + 8)
        SwitchToThread();
    else
        Sleep(1);
}

_Static_assert(sizeof(oct_mutex) == sizeof(SRWLOCK), "a mutex is a slim lock");

void oct_system_lock(oct_mutex *mutex)
{
    AcquireSRWLockExclusive((SRWLOCK *)mutex);
}

void oct_system_unlock(oct_mutex *mutex)
{
    ReleaseSRWLockExclusive((SRWLOCK *)mutex);
}

/* A stack is one reservation. Its lowest pages are for the guard, and for handling an overflow. */
bool oct_system_stack(char **lowest, size_t *size)
{
    MEMORY_BASIC_INFORMATION region;

    if (!VirtualQuery(__builtin_frame_address(0), &region, sizeof region))
        return false;
    *lowest = (char *)region.AllocationBase + 6 * oct_os_true_page_size();
    *size = distance(*lowest, region.BaseAddress) + region.RegionSize;
    return true;
}

/* ---- The process ---- */

/* The handlers must outlast FreeLibrary. */
void oct_os_start(void)
{
    HMODULE module;

    GetModuleHandleExA(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                       (const char *)&exit_handler, &module);
}

/* In a DLL, atexit adds to a table of that DLL's own. */
void oct_system_at_exit(void (*function)(void))
{
#ifdef _UCRT
    extern __declspec(dllimport) int _crt_atexit(void (*)(void));

    _crt_atexit(function);
#else
    FARPROC add = GetProcAddress(GetModuleHandleA("msvcrt.dll"), "atexit");

    ((int (*)(void (*)(void)))(uintptr_t)add)(function);
#endif
}

const char *oct_os_program_name(void)
{
    static char path[MAX_PATH];

    if (!*path)
        GetModuleFileNameA(NULL, path, sizeof path - 1);
    return strrchr(path, '\\') ? strrchr(path, '\\') + 1 : path;
}

bool oct_os_environment(const char *name, const char **value)
{
    *value = getenv(name);
    return true;
}

void oct_os_break(void)
{
    DebugBreak();
}

void oct_os_tell_debugger(const char *text, size_t length)
{
    for (size_t done = 0, part; done < length; done += part) {
        char piece[256] = "";

        part = min_size(length - done, sizeof piece - 1);
        OutputDebugStringA(memcpy(piece, text + done, part));
    }
}
