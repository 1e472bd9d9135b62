/* Preloaded ahead of every contender. At exit it tells the driver the process's peak memory and
   which library its malloc came from. */
#include "probe.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* getrusage would count what the parent had before exec. */
static long peak_kibibytes(void)
{
    static const char label[] = "VmHWM:";
    char status[4096] = "";
    int file = open("/proc/self/status", O_RDONLY);
    const char *line = read(file, status, sizeof status - 1) > 0 ? strstr(status, label) : NULL;
    close(file);
    return line != NULL ? strtol(line + strlen(label), NULL, 10) : 0;
}

__attribute__((destructor)) static void report(void)
{
    long peak = peak_kibibytes();
    Dl_info owner;
    if (dladdr(dlsym(RTLD_NEXT, "malloc"), &owner) != 0)
        dprintf(PROBE_DESCRIPTOR, "\n%ld %s", peak, owner.dli_fname);
}
