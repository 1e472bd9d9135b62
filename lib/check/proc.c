/* Reading a file in /proc by lines. */
#include "proc.h"

bool oct_proc_each_line(const char *path, line_visitor *visit, void *context)
{
    char text[KIB] = "", line[256];
    long file = proc_open(path), got;
    size_t length = 0, lines = 0;

    while ((got = kernel(SYS_read, (uintptr_t)file, (uintptr_t)text, sizeof text, 0, 0)) > 0) {
        for (long i = 0; i < got; i++) {
            if (text[i] == '\n') {
                line[length] = '\0';
                length = 0;
                lines++;
                visit(line, context);
            } else if (length < sizeof line - 1) {
                line[length++] = text[i];
            }
        }
    }
    proc_close(file);
    return got == 0 && lines > 0;
}
