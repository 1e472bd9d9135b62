/* Runs one of the memory tests' patterns, and prints the most that was resident at its moments. */
#include "../../octavo.memory/patterns.h"

#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static size_t most;

void observe(size_t live)
{
    char text[100] = "";
    int file = open("/proc/self/statm", O_RDONLY);

    (void)live;
    if (read(file, text, sizeof text - 1) <= 0)
        err(EXIT_FAILURE, "/proc/self/statm");
    close(file);

    size_t resident = strtoul(strchr(text, ' '), NULL, 10) * (size_t)sysconf(_SC_PAGESIZE);
    most = resident > most ? resident : most;
}

static const struct pattern *find(const struct pattern *patterns, const char *name)
{
    while (patterns->name != NULL && strcmp(patterns->name, name) != 0)
        patterns++;
    return patterns->name != NULL ? patterns : NULL;
}

int main(int argc, char **argv)
{
    const struct pattern *pattern = argc > 1 ? find(freeing_patterns, argv[1]) : NULL;

    if (argc < 2 || (pattern == NULL && (pattern = find(sparse_patterns, argv[1])) == NULL))
        errx(EXIT_FAILURE, "usage: memory PATTERN");
    pattern->run();
    printf("%zu bytes resident\n", most);
}
