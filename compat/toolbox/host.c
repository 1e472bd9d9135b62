/* What is the same on every host. */
#include "host.h"

bool octt_join(host_path result, const char *directory, const char *name)
{
    size_t length = strlen(directory), more = strlen(name);
    if (length + more + 2 > PATH_SIZE)
        return false;
    memmove(result, directory, length + 1);
    if (length == 0 || result[length - 1] != '/')
        result[length++] = '/';
    memcpy(result + length, name, more + 1);
    return true;
}

OSErr octt_host_copy(host_file source, int64_t from, host_file target, int64_t to, int64_t count)
{
    char buffer[16 * 1024];
    OSErr result = noErr;
    for (int64_t done = 0; done < count && result == noErr; done += (int64_t)sizeof buffer) {
        size_t part = at_most(count - done, sizeof buffer);
        result = read_exactly(source, from + done, buffer, part);
        if (result == noErr)
            result = write_exactly(target, to + done, buffer, part);
    }
    return result;
}
