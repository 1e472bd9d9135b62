/* The log's path, and the choice between it and standard error. */
#include "output.h"

#include "backend.h"

#include <stdio.h>
#include <string.h>

static bool is_absolute(const char *path, size_t length)
{
    return *path == '/' || (OCT_OS_WINDOWS && (*path == '\\' || (length > 1 && path[1] == ':')));
}

void oct_os_anchor_path(char *to, const char *path, size_t length)
{
    size_t used = 0;

    if (length > 0 && !is_absolute(path, length) &&
        oct_os_working_directory(to, PATH_SIZE - length - 1)) {
        /* A % in the directory's name is doubled, to stand for itself. */
        for (; to[used] && strlen(to) + length + 2 < PATH_SIZE; used++)
            if (to[used] == '%' && ++used)
                memmove(to + used, to + used - 1, strlen(to + used - 1) + 1);
        used = strlen(to);
        to[used++] = '/';
    }
    memcpy(to + used, path, length);
    to[used + length] = '\0';
}

const char *oct_os_expand_path(char *to, size_t room, const char *path)
{
    size_t used = 0;

    for (; *path && used + 1 < room; path++) {
        if (path[0] == '%' && path[1] == 'p')
            used += (size_t)snprintf(to + used, room - used, "%ld", oct_os_process_id());
        else
            to[used++] = *path;
        path += path[0] == '%' && (path[1] == 'p' || path[1] == '%');
    }
    to[min_size(used, room - 1)] = '\0';
    return to;
}

NO_INLINE static bool write_to_log(const char *text, size_t length)
{
    char path[PATH_SIZE];

    return oct_os_append(oct_os_expand_path(path, sizeof path, oct_option_paths[PATH_LOG]), text,
                         length);
}

void oct_os_write(const char *text, size_t length)
{
    if (!*oct_option_paths[PATH_LOG] || !write_to_log(text, length))
        oct_os_write_stderr(text, length);
}
