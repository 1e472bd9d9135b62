/* See windows_path.h. */
#ifdef _WIN32
#include "windows_path.h"

#include <windows.h>

#define VERBATIM L"\\\\?\\"

/* A character that Windows refuses in a name is stored in the private-use area, where macOS puts it
 * on a Windows share: a control at its own code, and these in turn. The last two are refused only
 * at a name's end. */
static const wchar_t refused[] = L"\"*:<>?\\| .";

enum {
    FIRST_CONTROL = 0xF000,
    FIRST_REFUSED = 0xF020,
    VERBATIM_LENGTH = COUNT_OF(VERBATIM) - 1
};

static wchar_t disguise(wchar_t character, bool is_last)
{
    const wchar_t *found = wcschr(refused, character);
    if (character < ' ')
        return (wchar_t)(FIRST_CONTROL + character);
    if (!found || (!is_last && (character == ' ' || character == '.')))
        return character;
    return (wchar_t)(FIRST_REFUSED + (found - refused));
}

static wchar_t unmask(wchar_t character)
{
    if (character > FIRST_CONTROL && character < FIRST_REFUSED)
        return (wchar_t)(character - FIRST_CONTROL);
    size_t index = (size_t)character - FIRST_REFUSED;
    return index < wcslen(refused) ? refused[index] : character;
}

wchar_t *octt_to_windows(const char *path, wide_path result)
{
    bool is_drive = path[0] && path[1] && (path[2] == '/' || !path[2]);
    bool is_share = strncmp(path, "/UNC/", 5) == 0;
    wchar_t *start = result + VERBATIM_LENGTH, *rest = start + (is_drive ? 2 : 3);
    if (!(is_drive || is_share) ||
        !MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path + (is_drive ? 2 : 4), -1, rest,
                             PATH_SIZE)) {
        result[0] = 0;
        return result;
    }
    wmemcpy(result, is_drive ? VERBATIM "?:" : VERBATIM "UNC", (size_t)(rest - result));
    if (is_drive)
        *start = (wchar_t)path[1];
    if (!*rest)
        wmemcpy(rest, L"/", 2);
    for (; *rest; rest++)
        *rest = *rest == '/' ? L'\\' : disguise(*rest, rest[1] == '/' || !rest[1]);
    return result;
}

static bool to_utf8(const wchar_t *text, char *result, size_t size)
{
    return WideCharToMultiByte(CP_UTF8, 0, text, -1, result, (int)size, NULL, NULL) > 0;
}

/* Appends names that have backslashes between them. */
static bool append_names(host_path result, const wchar_t *names)
{
    wide_path plain;
    size_t length = wcslen(names), used = strlen(result);
    if (length >= PATH_SIZE)
        return false;
    length -= length > 0 && names[length - 1] == '\\';
    for (size_t i = 0; i < length; i++)
        plain[i] = names[i] == '\\' ? L'/' : unmask(names[i]);
    plain[length] = 0;
    return to_utf8(plain, result + used, PATH_SIZE - used);
}

bool octt_name_from_windows(const wchar_t *name, host_path result)
{
    result[0] = '\0';
    return append_names(result, name);
}

bool octt_from_windows(const wchar_t *path, host_path result)
{
    if (wcsncmp(path, VERBATIM, VERBATIM_LENGTH) == 0)
        path += VERBATIM_LENGTH;
    if (path[0] && path[1] == ':') {
        memcpy(result, (char[]){'/', (char)(path[0] & ~0x20), '\0'}, 3);
        return append_names(result, path + 2);
    }
    memcpy(result, "/UNC", 5);
    if (wcsncmp(path, L"UNC\\", 4) == 0)
        return append_names(result, path + 3);
    return wcsncmp(path, L"\\\\", 2) == 0 && append_names(result, path + 1);
}

size_t octt_host_root_length(const char *path)
{
    size_t length = 1;
    for (int names = strncmp(path, "/UNC/", 5) == 0 ? 3 : 1; names > 0 && path[length];)
        names -= path[length++] == '/';
    return length;
}

/* What is not UTF-8 is taken to be in the code page of argv. */
bool octt_host_import(const char *native, host_path result)
{
    wide_path given, full;
    if (!MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, native, -1, given, PATH_SIZE) &&
        !MultiByteToWideChar(CP_ACP, 0, native, -1, given, PATH_SIZE))
        return false;
    DWORD length = GetFullPathNameW(given, PATH_SIZE, full, NULL);
    return length > 0 && length < PATH_SIZE && octt_from_windows(full, result);
}

/* Gives the usual form, unless Windows would refuse that or take it for something else. */
bool octt_host_export(const char *path, char *native, size_t size)
{
    wide_path verbatim, usual, understood;
    if (!*octt_to_windows(path, verbatim))
        return false;
    bool is_share = verbatim[VERBATIM_LENGTH + 1] != ':';
    const wchar_t *rest = verbatim + VERBATIM_LENGTH + (is_share ? 2 : 0);
    wmemcpy(usual, rest, wcslen(rest) + 1);
    if (is_share)
        usual[0] = '\\';
    DWORD length = GetFullPathNameW(usual, MAX_PATH, understood, NULL);
    bool is_usual = length > 0 && length < MAX_PATH && wcscmp(usual, understood) == 0;
    return to_utf8(is_usual ? usual : verbatim, native, at_most(INT_MAX, size)) && size > 0;
}
#endif
