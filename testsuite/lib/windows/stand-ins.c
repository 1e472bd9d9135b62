/* See stand-ins.h. */
#include "stand-ins.h"

#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

static DWORD page_protection(int protection)
{
    if (protection & PROT_WRITE)
        return PAGE_READWRITE;
    return protection & PROT_READ ? PAGE_READONLY : PAGE_NOACCESS;
}

void *mmap(void *hint, size_t size, int protection, int flags, int file, off_t offset)
{
    CHECK(!hint && flags == 0 && file == -1 && offset == 0);
    void *start = VirtualAlloc(NULL, size, MEM_RESERVE | (protection ? MEM_COMMIT : 0),
                               page_protection(protection));
    return start ? start : MAP_FAILED;
}

int munmap(void *start, size_t size)
{
    (void)size;
    return VirtualFree(start, 0, MEM_RELEASE) ? 0 : -1;
}

int mprotect(void *start, size_t size, int protection)
{
    DWORD before;
    return VirtualProtect(start, size, page_protection(protection), &before) ? 0 : -1;
}

long sysconf(int name)
{
    SYSTEM_INFO system;
    CHECK_EQUAL(name, _SC_PAGESIZE);
    GetSystemInfo(&system);
    return (long)system.dwPageSize;
}

int setenv(const char *name, const char *value, int overwrite)
{
    CHECK(overwrite);
    return _putenv_s(name, value);
}

ssize_t pread(int file, void *buffer, size_t size, off_t offset)
{
    if (file < 0 || lseek(file, offset, SEEK_SET) < 0)
        return -1;
    return read(file, buffer, (unsigned)size);
}

static const wchar_t *to_wide(const char *text, wchar_t result[MAX_PATH])
{
    CHECK(MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, -1, result, MAX_PATH));
    return result;
}

#define WIDE(text) to_wide(text, (wchar_t[MAX_PATH]){0})

FILE *utf8_fopen(const char *path, const char *mode)
{
    return _wfopen(WIDE(path), WIDE(mode));
}

int utf8_access(const char *path, int mode)
{
    return _waccess(WIDE(path), mode);
}

int utf8_mkdir(const char *path)
{
    return _wmkdir(WIDE(path));
}
