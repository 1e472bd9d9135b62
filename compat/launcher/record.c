/* The launcher's side of --record. */
#include "record.h"

#include "launcher.h"

#include <elf.h>
#include <err.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static const struct library recorder = {"liboctavo-record.so", "compat/launcher/.libs", "octavo"};

static bool is_program(int file)
{
    char start[SELFMAG] = "";
    return read(file, start, sizeof start) > 0 &&
           (memcmp(start, ELFMAG, SELFMAG) == 0 || memcmp(start, "#!", 2) == 0);
}

void record_to(const char *path)
{
    preload(&recorder);

    /* The recorder maps the file, and finds it again by name wherever the program has gone. */
    struct stat status = {0};
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        errx(EXIT_CANNOT_PRELOAD, "cannot record to %s: it is not a regular file", path);
    int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    const char *absolute = file < 0 ? NULL : realpath(path, NULL);
    if (!absolute)
        err(EXIT_CANNOT_PRELOAD, "cannot record to %s", path);
    if (is_program(file))
        errx(EXIT_CANNOT_PRELOAD, "cannot record to %s: it is a program; name the trace first",
             path);

    /* Emptying a file that an earlier run still has mapped would crash that run. */
    if (status.st_size > 0 &&
        (unlink(absolute) != 0 || open(absolute, O_RDWR | O_CREAT | O_CLOEXEC, status.st_mode) < 0))
        err(EXIT_CANNOT_PRELOAD, "cannot replace %s", path);

    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    setenv(RECORD_PATH_VARIABLE, absolute, 1);
    setenv(RECORD_RUN_VARIABLE,
           format("%d-%lld.%09ld", getpid(), (long long)now.tv_sec, now.tv_nsec), 1);
}
