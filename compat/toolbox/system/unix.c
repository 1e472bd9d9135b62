/* See posix.h. This is for Linux, FreeBSD and Emscripten, whose files have nothing of the Mac's. */
#if !defined _WIN32 && !defined __APPLE__
#include "posix.h"

#include <stdio.h>
#include <unistd.h>

#if defined __FreeBSD__
#include <sys/auxv.h>

void octt_posix_program(host_path result)
{
    if (elf_aux_info(AT_EXECPATH, result, PATH_SIZE) != 0)
        result[0] = '\0';
}
#elif defined __EMSCRIPTEN__
/* The program is no file that it could open. */
void octt_posix_program(host_path result)
{
    snprintf(result, PATH_SIZE, "/app");
}
#else
void octt_posix_program(host_path result)
{
    ssize_t length = readlink("/proc/self/exe", result, PATH_SIZE - 1);
    result[length > 0 ? length : 0] = '\0';
}
#endif

const char octt_posix_preferences[] = ".config";

void octt_posix_copy_attributes(const char *from, const char *to)
{
    (void)from;
    (void)to;
}

void octt_host_spell(const char *path, name_visitor *visit, void *context)
{
    (void)path;
    (void)visit;
    (void)context;
}

bool octt_host_finder_info(const char *path, uint8_t info[32])
{
    (void)path;
    memset(info, 0, 32);
    return false;
}
#endif
