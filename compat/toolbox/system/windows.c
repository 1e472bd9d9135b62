/* The host, on Windows. A host_file is a HANDLE, of which only 32 bits count. */
#ifdef _WIN32
#include "windows_path.h"

#include <stdatomic.h>
#include <stdio.h>
#include <windows.h>

#define SHARE_ALL (FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE)

/* Valid to the end of the block. */
#define WIDE(path) octt_to_windows(path, (wide_path){0})

static OSErr last_error(void)
{
    switch (GetLastError()) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_DIRECTORY:
    case ERROR_INVALID_DRIVE:
    case ERROR_NOT_READY:
    case ERROR_BAD_NETPATH:
    case ERROR_BAD_NET_NAME:
    case ERROR_CANT_RESOLVE_FILENAME:
        return fnfErr;
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS:
        return dupFNErr;
    case ERROR_ACCESS_DENIED:
        return permErr;
    case ERROR_SHARING_VIOLATION:
        return opWrErr;
    case ERROR_WRITE_PROTECT:
        return vLckdErr;
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL:
    case ERROR_FILE_TOO_LARGE:
        return dskFulErr;
    case ERROR_TOO_MANY_OPEN_FILES:
        return tmfoErr;
    case ERROR_INVALID_NAME:
    case ERROR_BAD_PATHNAME:
    case ERROR_FILENAME_EXCED_RANGE:
        return bdNamErr;
    case ERROR_DIR_NOT_EMPTY:
    case ERROR_BUSY:
        return fBsyErr;
    case ERROR_NOT_ENOUGH_MEMORY:
    case ERROR_OUTOFMEMORY:
        return memFullErr;
    default:
        return ioErr;
    }
}

static OSErr result_of(BOOL succeeded)
{
    if (!succeeded)
        return last_error();
    return noErr;
}

static HANDLE handle_of(host_file file)
{
    return LongToHandle(file);
}

/* Opens a directory too. */
static host_file open_existing(const char *path, DWORD access)
{
    return HandleToLong(CreateFileW(WIDE(path), access, SHARE_ALL, NULL, OPEN_EXISTING,
                                    FILE_FLAG_BACKUP_SEMANTICS, NULL));
}

/* Whether this names the directory of drives, of servers, or of a server's shares. */
static bool is_above_drives(const char *path)
{
    if (strcmp(path, "/") == 0 || strcmp(path, "/UNC") == 0)
        return true;
    return strncmp(path, "/UNC/", 5) == 0 && !strchr(path + 5, '/');
}

static void parent_of(const char *path, host_path parent)
{
    snprintf(parent, PATH_SIZE, "%.*s", (int)(strrchr(path, '/') - path), path);
}

/* ---- Names ---- */

enum host_kind octt_host_kind(const char *path)
{
    if (is_above_drives(path))
        return HOST_DIRECTORY;
    DWORD attributes = GetFileAttributesW(WIDE(path));
    if (attributes == INVALID_FILE_ATTRIBUTES)
        return HOST_NOTHING;
    if (attributes & FILE_ATTRIBUTE_REPARSE_POINT) {
        host_file target = open_existing(path, 0);
        if (target == NO_FILE)
            return HOST_OTHER;
        octt_host_close(target);
    }
    return attributes & FILE_ATTRIBUTE_DIRECTORY ? HOST_DIRECTORY : HOST_FILE;
}

static bool is_denied(const char *path, DWORD access)
{
    host_file file = open_existing(path, access);
    bool is_refused = file == NO_FILE && (last_error() == permErr || last_error() == vLckdErr);
    octt_host_close(file);
    return is_refused;
}

/* The read-only attribute of a directory only tells Explorer to look for its settings. */
bool octt_host_is_locked(const char *path)
{
    DWORD attributes = GetFileAttributesW(WIDE(path));
    if (attributes == INVALID_FILE_ATTRIBUTES || attributes & FILE_ATTRIBUTE_DIRECTORY)
        return false;
    return attributes & FILE_ATTRIBUTE_READONLY || is_denied(path, FILE_WRITE_DATA);
}

bool octt_host_can_replace(const char *path)
{
    host_path parent;
    parent_of(path, parent);
    return !octt_host_is_locked(path) && !is_denied(parent, FILE_ADD_FILE);
}

/* Some RAM disks and virtual drives cannot give a final path, and have no links either. */
OSErr octt_host_resolve(const char *path, host_path result)
{
    wide_path final;
    host_path whole;
    if (path[0] != '/' && !octt_host_import(path, whole))
        return bdNamErr;
    size_t length = (size_t)snprintf(result, PATH_SIZE, "%s", path[0] == '/' ? path : whole);
    if (length > 1 && result[length - 1] == '/')
        result[length - 1] = '\0';
    if (is_above_drives(result))
        return noErr;

    host_file file = open_existing(result, 0);
    if (file == NO_FILE)
        return last_error();
    length = GetFinalPathNameByHandleW(handle_of(file), final, PATH_SIZE, 0);
    octt_host_close(file);
    if (length > 0 && (length >= PATH_SIZE || !octt_from_windows(final, result)))
        return bdNamErr;
    return noErr;
}

static OSErr visit_matches(const wchar_t *pattern, name_visitor *visit, void *context)
{
    WIN32_FIND_DATAW found;
    host_path name;
    HANDLE search =
        FindFirstFileExW(pattern, FindExInfoBasic, &found, FindExSearchNameMatch, NULL, 0);
    if (search == INVALID_HANDLE_VALUE)
        return result_of(GetLastError() == ERROR_FILE_NOT_FOUND);
    do
        if (octt_name_from_windows(found.cFileName, name))
            visit(name, context);
    while (FindNextFileW(search, &found));
    FindClose(search);
    return noErr;
}

OSErr octt_host_list(const char *directory, name_visitor *visit, void *context)
{
    wide_path pattern;
    if (is_above_drives(directory))
        return noErr;
    size_t length = wcslen(octt_to_windows(directory, pattern));
    if (length == 0)
        return fnfErr;
    wmemcpy(pattern + length - (pattern[length - 1] == '\\'), L"\\*", 3);
    return visit_matches(pattern, visit, context);
}

void octt_host_spell(const char *path, name_visitor *visit, void *context)
{
    visit_matches(WIDE(path), visit, context);
}

OSErr octt_host_make_directory(const char *path)
{
    return result_of(CreateDirectoryW(WIDE(path), NULL));
}

OSErr octt_host_remove(const char *path)
{
    bool is_directory = octt_host_kind(path) == HOST_DIRECTORY;
    OSErr result = result_of((is_directory ? RemoveDirectoryW : DeleteFileW)(WIDE(path)));
    if (result == opWrErr)
        return fBsyErr;
    return result;
}

bool octt_host_finder_info(const char *path, uint8_t info[32])
{
    (void)path;
    memset(info, 0, 32);
    return false;
}

/* Makes a path in `directory` that this process has not made before. */
static bool name_afresh(host_path result, const char *directory, const char *prefix)
{
    static unsigned count;
    char name[32];
    unsigned mixed = (unsigned)GetCurrentProcessId() * 2654435761U + count++;
    snprintf(name, sizeof name, "%s%06X", prefix, mixed & 0xFFFFFF);
    return octt_join(result, directory, name);
}

/* ---- Folders ---- */

static host_path temporary_folder;

OSErr octt_host_temporary_folder(host_path result)
{
    if (octt_host_kind(temporary_folder) != HOST_DIRECTORY) {
        wide_path utf16;
        host_path parent;
        OSErr made = dupFNErr;
        if (!GetTempPathW(PATH_SIZE, utf16) || !octt_from_windows(utf16, parent))
            return fnfErr;
        while (made == dupFNErr) {
            if (!name_afresh(result, parent, "octavo-"))
                return bdNamErr;
            made = octt_host_make_directory(result);
        }
        if (made != noErr)
            return made;
        memcpy(temporary_folder, result, PATH_SIZE);
    }
    memcpy(result, temporary_folder, PATH_SIZE);
    return noErr;
}

static void remove_temporary_folder(void)
{
    if (temporary_folder[0])
        RemoveDirectoryW(WIDE(temporary_folder));
}
OCT_AT_EXIT(remove_temporary_folder, 200)

static bool read_setting(const wchar_t *name, wide_path value)
{
    DWORD length = GetEnvironmentVariableW(name, value, PATH_SIZE);
    return length > 0 && length < PATH_SIZE;
}

OSErr octt_host_preferences_folder(host_path result)
{
    wide_path folder;
    return read_setting(L"APPDATA", folder) && octt_from_windows(folder, result) ? noErr : fnfErr;
}

/* The sidecars of app.exe are those of "app". If that is a folder, only app.rsrc will do. */
bool octt_host_application(host_path result)
{
    wide_path path;
    bool is_chosen = read_setting(L"OCTAVO_RESOURCES", path);
    if (!is_chosen) {
        DWORD length = GetModuleFileNameW(NULL, path, PATH_SIZE);
        length -= length > 4 && _wcsicmp(path + length - 4, L".exe") == 0 ? 4 : 0;
        path[length] = 0;
        DWORD attributes = GetFileAttributesW(path);
        if (attributes != INVALID_FILE_ATTRIBUTES && attributes & FILE_ATTRIBUTE_DIRECTORY)
            wmemcpy(path + length, L".rsrc", 6);
    }
    if (!WideCharToMultiByte(CP_UTF8, 0, path, -1, result, PATH_SIZE, NULL, NULL))
        result[0] = '\0';
    return is_chosen;
}

/* ---- Open files ---- */

OSErr octt_host_open(const char *path, bool writing, host_file *file)
{
    *file = NO_FILE;
    if (octt_host_kind(path) != HOST_FILE)
        return fnfErr;
    *file = open_existing(path, GENERIC_READ | (writing ? GENERIC_WRITE : 0));
    return result_of(*file != NO_FILE);
}

static OSErr create(const char *path, void *security, DWORD attributes, host_file *file)
{
    SECURITY_ATTRIBUTES given = {sizeof given, security, FALSE};
    *file = HandleToLong(CreateFileW(WIDE(path), GENERIC_READ | GENERIC_WRITE, SHARE_ALL, &given,
                                     CREATE_NEW, attributes, NULL));
    return result_of(*file != NO_FILE);
}

OSErr octt_host_create(const char *path, host_file *file)
{
    return create(path, NULL, FILE_ATTRIBUTE_NORMAL, file);
}

OSErr octt_host_close(host_file file)
{
    return result_of(file == NO_FILE || CloseHandle(handle_of(file)));
}

int64_t octt_host_length(host_file file)
{
    LARGE_INTEGER length;
    return file != NO_FILE && GetFileSizeEx(handle_of(file), &length) ? length.QuadPart : 0;
}

OSErr octt_host_set_length(host_file file, int64_t length)
{
    FILE_END_OF_FILE_INFO end = {.EndOfFile.QuadPart = length};
    return result_of(
        SetFileInformationByHandle(handle_of(file), FileEndOfFileInfo, &end, sizeof end));
}

static OVERLAPPED at_offset(int64_t offset)
{
    return (OVERLAPPED){.Offset = (DWORD)offset, .OffsetHigh = (DWORD)(offset >> 32)};
}

enum {
    LONGEST_TRANSFER = 1 << 24
};

OSErr octt_host_read(host_file file, int64_t offset, void *buffer, size_t *count)
{
    size_t wanted = *count;
    for (*count = 0; *count < wanted;) {
        OVERLAPPED place = at_offset(offset + (int64_t)*count);
        DWORD got = 0, part = (DWORD)at_most(LONGEST_TRANSFER, wanted - *count);
        if (!ReadFile(handle_of(file), (char *)buffer + *count, part, &got, &place) &&
            GetLastError() != ERROR_HANDLE_EOF)
            return last_error();
        if (got == 0)
            return eofErr;
        *count += got;
    }
    return noErr;
}

OSErr octt_host_write(host_file file, int64_t offset, const void *buffer, size_t *count)
{
    size_t wanted = *count;
    for (*count = 0; *count < wanted;) {
        OVERLAPPED place = at_offset(offset + (int64_t)*count);
        DWORD put = 0, part = (DWORD)at_most(LONGEST_TRANSFER, wanted - *count);
        if (!WriteFile(handle_of(file), (const char *)buffer + *count, part, &put, &place))
            return last_error();
        *count += put;
    }
    return noErr;
}

/* A lock keeps readers from its bytes too, so it is on one that no file has. */
static bool take_lock(host_file file, bool is_shared)
{
    OVERLAPPED place = at_offset(INT64_MAX - 1);
    DWORD flags = LOCKFILE_FAIL_IMMEDIATELY | (is_shared ? 0 : LOCKFILE_EXCLUSIVE_LOCK);
    return LockFileEx(handle_of(file), flags, 0, 1, 0, &place) ||
           GetLastError() != ERROR_LOCK_VIOLATION;
}

OSErr octt_host_exclude(host_file file, const char *path, bool is_shared)
{
    BY_HANDLE_FILE_INFORMATION opened = {0}, named = {0};
    if (!take_lock(file, is_shared))
        return opWrErr;
    host_file other = open_existing(path, 0);
    OSErr result =
        result_of(other != NO_FILE && GetFileInformationByHandle(handle_of(other), &named) &&
                  GetFileInformationByHandle(handle_of(file), &opened));
    octt_host_close(other);
    if (result == noErr && (opened.nFileIndexHigh != named.nFileIndexHigh ||
                            opened.nFileIndexLow != named.nFileIndexLow))
        return opWrErr;
    return result;
}

/* ---- Drafts ---- */

#define KEPT_ATTRIBUTES                                                                            \
    (FILE_ATTRIBUTE_HIDDEN | FILE_ATTRIBUTE_SYSTEM | FILE_ATTRIBUTE_ENCRYPTED |                    \
     FILE_ATTRIBUTE_NOT_CONTENT_INDEXED)

/* The draft gets the target's access list, where the volume has those. */
OSErr octt_host_begin_draft(const char *target, struct draft *draft)
{
    host_path parent;
    const wchar_t *utf16 = WIDE(target);
    DWORD size = 0, attributes = GetFileAttributesW(utf16);
    if (attributes == INVALID_FILE_ATTRIBUTES)
        return last_error();
    GetFileSecurityW(utf16, DACL_SECURITY_INFORMATION, NULL, 0, &size);
    void *security = oct_malloc(size);
    if (!security)
        return memFullErr;
    bool has_list = GetFileSecurityW(utf16, DACL_SECURITY_INFORMATION, security, size, &size);

    OSErr result = dupFNErr;
    parent_of(target, parent);
    while (result == dupFNErr) {
        result = bdNamErr;
        if (name_afresh(draft->path, parent, ".octavo-"))
            result = create(draft->path, has_list ? security : NULL, attributes & KEPT_ATTRIBUTES,
                            &draft->file);
    }
    oct_free(security);
    return result;
}

/* Only NTFS, from Windows 10 on, can rename a file over one that is open. */
static bool rename_over(const char *from, const char *to)
{
    const FILE_INFO_BY_HANDLE_CLASS rename_with_flags = 22;
    const DWORD replace_if_exists = 1, posix_semantics = 2;
    struct {
        DWORD flags;
        HANDLE directory;
        DWORD size;
        wide_path name;
    } request = {.flags = replace_if_exists | posix_semantics};
    request.size = (DWORD)(wcslen(octt_to_windows(to, request.name)) * sizeof(wchar_t));
    host_file file = open_existing(from, DELETE);
    bool is_renamed =
        file != NO_FILE &&
        SetFileInformationByHandle(handle_of(file), rename_with_flags, &request, sizeof request);
    octt_host_close(file);
    return is_renamed;
}

/* Elsewhere the old file steps aside first, and goes when its last reader closes it. */
static OSErr rename_in_two_steps(const char *from, const char *to)
{
    host_path aside;
    if (snprintf(aside, sizeof aside, "%s.old", from) >= PATH_SIZE)
        return bdNamErr;
    const wchar_t *old = WIDE(aside), *target = WIDE(to);
    if (!MoveFileExW(target, old, MOVEFILE_REPLACE_EXISTING))
        return last_error();
    OSErr result = result_of(MoveFileExW(WIDE(from), target, MOVEFILE_WRITE_THROUGH));
    if (result == noErr)
        DeleteFileW(old);
    else
        MoveFileExW(old, target, 0);
    return result;
}

OSErr octt_host_end_draft(const char *target, struct draft *draft, OSErr result)
{
    if (result == noErr)
        result = result_of(FlushFileBuffers(handle_of(draft->file)));
    if (result == noErr) {
        take_lock(draft->file, false);
        if (!rename_over(draft->path, target))
            result = rename_in_two_steps(draft->path, target);
    }
    if (result != noErr) {
        octt_host_close(draft->file);
        octt_host_remove(draft->path);
    }
    return result;
}

/* ---- Time ---- */

uint64_t octt_host_microseconds(void)
{
    LARGE_INTEGER count, rate;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&rate);
    return (uint64_t)(count.QuadPart / rate.QuadPart * MILLION +
                      count.QuadPart % rate.QuadPart * MILLION / rate.QuadPart);
}

void octt_host_sleep(uint64_t microseconds)
{
    Sleep((DWORD)at_most((int64_t)(microseconds + 999) / 1000, INT_MAX));
}

int64_t octt_host_local_time(void)
{
    const int64_t seconds_from_1601_to_1970 = 11644473600;
    SYSTEMTIME local;
    FILETIME time;
    GetLocalTime(&local);
    SystemTimeToFileTime(&local, &time);
    return ((int64_t)time.dwHighDateTime << 32 | time.dwLowDateTime) / (10 * MILLION) -
           seconds_from_1601_to_1970;
}

/* ---- The library's lock ---- */

static SRWLOCK mutex = SRWLOCK_INIT;
static _Atomic DWORD holder;
static unsigned depth;

void octt_lock(void)
{
    DWORD self = GetCurrentThreadId();
    if (atomic_load_explicit(&holder, memory_order_relaxed) != self) {
        AcquireSRWLockExclusive(&mutex);
        atomic_store_explicit(&holder, self, memory_order_relaxed);
    }
    depth++;
}

void octt_unlock(void)
{
    if (--depth > 0)
        return;
    atomic_store_explicit(&holder, 0, memory_order_relaxed);
    ReleaseSRWLockExclusive(&mutex);
}
#endif
