/* Faults, call stacks and names for the Windows back end. */
#include "code.h"

#include <stdio.h>
#include <string.h>
#include <windows.h>

#if defined __aarch64__
#define FIRST_REGISTER X0
#define STACK_POINTER  Sp
#define REGISTER_COUNT 33
#elif defined _WIN64
#define FIRST_REGISTER Rax
#define STACK_POINTER  Rsp
#define REGISTER_COUNT 17
#else
#define FIRST_REGISTER Edi
#define STACK_POINTER  Esp
#define REGISTER_COUNT 8
#endif

#define LONGEST_PATH 2048

/* ---- Faults ---- */

static fault_handler *our_handler;

/* No hook comes reliably last: libc and many programs set the one filter of unhandled exceptions.
 * So a fault is explained at once, which says nothing unless its pointer is plainly bad. */
static LONG CALLBACK on_exception(EXCEPTION_POINTERS *exception)
{
    const EXCEPTION_RECORD *record = exception->ExceptionRecord;
    uintptr_t address = record->ExceptionInformation[1];
    const struct fault fault = {.name = "an access violation",
                                .address = address == UINTPTR_MAX ? NULL : (const void *)address,
                                .registers =
                                    (const void *)&exception->ContextRecord->FIRST_REGISTER,
                                .register_count = REGISTER_COUNT,
                                .stack = (const uintptr_t *)exception->ContextRecord->STACK_POINTER,
                                .instruction = (uintptr_t)record->ExceptionAddress};

    return record->ExceptionCode == EXCEPTION_ACCESS_VIOLATION && address != 0 &&
                   (our_handler(&fault, false) || our_handler(&fault, true))
               ? EXCEPTION_CONTINUE_EXECUTION
               : EXCEPTION_CONTINUE_SEARCH;
}

/* It comes after windows.c's handler, and ahead of those of the program's frames. */
void oct_os_catch_faults(fault_handler *handler, bool first)
{
    (void)first;
    if (!our_handler) {
        our_handler = handler;
        AddVectoredExceptionHandler(false, on_exception);
    }
}

/* ---- Call stacks and modules ---- */

size_t oct_os_backtrace(uintptr_t *addresses, size_t room)
{
    size_t count = CaptureStackBackTrace(0, (DWORD)room, (void **)addresses, NULL), sound = 0;

    while (sound < count && addresses[sound] != 0) /* Wine walks on past the first frame */
        sound++;
    return sound;
}

/* A module's file, mapped whole. It may be damaged, so every range in it is checked. */
struct file {
    const char *bytes;
    size_t size;
    const IMAGE_NT_HEADERS *headers;
};

static const void *file_range(const struct file *file, uint64_t offset, uint64_t size)
{
    return offset <= file->size && size <= file->size - offset ? file->bytes + offset : NULL;
}

/* Unmap `bytes` afterwards, even if it fails. */
static bool open_file(struct file *file, const char *path)
{
    wchar_t wide[LONGEST_PATH] = L"";

    MultiByteToWideChar(CP_UTF8, 0, path, -1, wide, LONGEST_PATH - 1);

    HANDLE handle = CreateFileW(wide, GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_DELETE, NULL,
                                OPEN_EXISTING, 0, NULL);
    *file = (struct file){0};
    if (handle == INVALID_HANDLE_VALUE)
        return false;

    HANDLE mapping = CreateFileMappingW(handle, NULL, PAGE_READONLY, 0, 0, NULL);
    if (mapping) {
        file->bytes = MapViewOfFile(mapping, FILE_MAP_READ, 0, 0, 0);
        file->size = file->bytes ? GetFileSize(handle, NULL) : 0;
        CloseHandle(mapping);
    }
    CloseHandle(handle);

    const IMAGE_DOS_HEADER *stub = file_range(file, 0, sizeof *stub);
    file->headers = stub ? file_range(file, (DWORD)stub->e_lfanew, sizeof *file->headers) : NULL;
    return file->headers && file->headers->Signature == IMAGE_NT_SIGNATURE;
}

/* The loader overwrites the preferred address in its copy of the headers. */
bool oct_os_module_at(uintptr_t instruction, char *path, size_t room, uintptr_t *base)
{
    wchar_t wide[LONGEST_PATH] = L"";
    DWORD saved_error = GetLastError();
    struct file file = {0};
    void *start = NULL;
    bool found = RtlPcToFileHeader((void *)instruction, &start) &&
                 GetModuleFileNameW(start, wide, LONGEST_PATH - 1) &&
                 WideCharToMultiByte(CP_UTF8, 0, wide, -1, path, (int)room, NULL, NULL);

    *base = (uintptr_t)start -
            (found && open_file(&file, path) ? file.headers->OptionalHeader.ImageBase : 0);
    UnmapViewOfFile(file.bytes);
    for (char *slash = path; found && (slash = strchr(slash, '\\'));)
        *slash = '/';
    SetLastError(saved_error);
    return found;
}

/* The last function at or below `address` in its section, by the table of symbols that MinGW's
 * linker leaves. Its long names follow it. */
static bool find_function(const struct file *file, uint64_t address, char *name, size_t room)
{
    const IMAGE_FILE_HEADER *header = &file->headers->FileHeader;
    uint64_t symbols_size = (uint64_t)header->NumberOfSymbols * sizeof(IMAGE_SYMBOL);
    const IMAGE_SYMBOL *symbols = file_range(file, header->PointerToSymbolTable, symbols_size),
                       *best = NULL;
    const IMAGE_SECTION_HEADER *sections =
        file_range(file, distance(file->bytes, IMAGE_FIRST_SECTION(file->headers)),
                   header->NumberOfSections * sizeof *sections);

    for (size_t i = 0; symbols && sections && i < header->NumberOfSymbols;
         i += 1U + symbols[i].NumberOfAuxSymbols) {
        size_t section = (size_t)symbols[i].SectionNumber - 1;

        if (!ISFCN(symbols[i].Type) || section >= header->NumberOfSections)
            continue;

        uint64_t offset =
            address - file->headers->OptionalHeader.ImageBase - sections[section].VirtualAddress;
        if (offset < sections[section].Misc.VirtualSize && symbols[i].Value <= offset &&
            (!best || symbols[i].Value >= best->Value))
            best = &symbols[i];
    }
    if (!best)
        return false;

    const char *text =
        best->N.Name.Short
            ? (const char *)best->N.ShortName
            : file_range(file, header->PointerToSymbolTable + symbols_size + best->N.Name.Long, 1);
    if (!text)
        return false;

    size_t length = best->N.Name.Short ? sizeof best->N.ShortName
                                       : min_size(file->size - distance(file->bytes, text), room);
    size_t prefix = sizeof(void *) == 4 && *text == '_';
    snprintf(name, room, "%.*s", (int)(length - prefix), text + prefix);
    return true;
}

const char *oct_os_function_at(const char *path, uintptr_t base, uint64_t offset)
{
    static char name[KIB];
    struct file file;
    bool found = open_file(&file, path) && find_function(&file, offset, name, sizeof name);

    (void)base;
    UnmapViewOfFile(file.bytes);
    return found ? name : NULL;
}

/* ---- addr2line ---- */

/* Left to itself, CreateProcess would look in the working directory too. */
static bool find_helper(wchar_t *program)
{
    static wchar_t directories[32 * KIB];

    return GetEnvironmentVariableW(L"PATH", directories, LENGTH_OF(directories)) - 1 <
               LENGTH_OF(directories) - 1 &&
           (SearchPathW(directories, L"addr2line.exe", NULL, LONGEST_PATH, program, NULL) - 1 <
                LONGEST_PATH - 1 ||
            SearchPathW(directories, L"llvm-addr2line.exe", NULL, LONGEST_PATH, program, NULL) - 1 <
                LONGEST_PATH - 1);
}

/* No shell sees the command, and a path cannot hold a quotation mark. */
void oct_os_helper_start(struct helper_process *helper, const char *path)
{
    static wchar_t program[LONGEST_PATH], command[LONGEST_PATH + 64];
    static char text[LENGTH_OF(command)];
    STARTUPINFOW start = {.cb = sizeof start, .dwFlags = STARTF_USESTDHANDLES};
    PROCESS_INFORMATION process;
    HANDLE input, output;

    snprintf(text, sizeof text, "addr2line -C -a -f -i -e \"%s\"", path);
    if (!find_helper(program) ||
        !MultiByteToWideChar(CP_UTF8, 0, text, -1, command, LENGTH_OF(command)) ||
        !CreatePipe(&start.hStdInput, &input, NULL, 0))
        return;
    if (CreatePipe(&output, &start.hStdOutput, NULL, 0)) {
        SetHandleInformation(start.hStdInput, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
        SetHandleInformation(start.hStdOutput, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
        if (CreateProcessW(program, command, NULL, NULL, true, CREATE_NO_WINDOW, NULL, NULL, &start,
                           &process)) {
            *helper = (struct helper_process){(intptr_t)process.hProcess, (intptr_t)input,
                                              (intptr_t)output};
            CloseHandle(process.hThread);
        } else {
            CloseHandle(output);
        }
        CloseHandle(start.hStdOutput);
    }
    CloseHandle(start.hStdInput);
    if (helper->id == 0)
        CloseHandle(input);
}

void oct_os_helper_write(const struct helper_process *helper, const char *text, size_t length)
{
    DWORD written;

    WriteFile((HANDLE)helper->input, text, (DWORD)length, &written, NULL);
}

size_t oct_os_helper_read(const struct helper_process *helper, char *text, size_t room)
{
    DWORD got;

    return ReadFile((HANDLE)helper->output, text, (DWORD)room, &got, NULL) ? got : 0;
}

/* It ends with its input. */
void oct_os_helper_stop(struct helper_process *helper)
{
    if (helper->id == 0)
        return;
    CloseHandle((HANDLE)helper->input);
    CloseHandle((HANDLE)helper->output);
    CloseHandle((HANDLE)helper->id);
    helper->id = 0;
}
