/* Finding and signalling the other threads. Nothing here allocates or uses stdio. */
#include "pause.h"

#include "os/os.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Ignored by default, so it does no harm if it arrives after the search. */
#define STOP_SIGNAL   SIGURG
#define STOP_PATIENCE 200 /* milliseconds without another thread stopping */

static atomic_uint stopping, stopped;
static struct sigaction earlier_action;

static void hold_still(int signal)
{
    (void)signal;
    atomic_fetch_add(&stopped, 1);
    while (atomic_load(&stopping))
        oct_os_yield(100);
    atomic_fetch_sub(&stopped, 1);
}

struct directory_entry {
    uint64_t inode, offset;
    unsigned short length;
    unsigned char type;
    char name[];
};

static unsigned signal_other_threads(void)
{
    _Alignas(struct directory_entry) char entries[2048];
    int tasks = open("/proc/self/task", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    unsigned signalled = 0;
    long size;

    while ((size = syscall(SYS_getdents64, tasks, entries, sizeof entries)) > 0) {
        for (long at = 0; at < size;) {
            const struct directory_entry *entry = (void *)(entries + at);
            long thread = strtol(entry->name, NULL, 10);

            if (thread > 0 && thread != syscall(SYS_gettid))
                signalled += syscall(SYS_tgkill, getpid(), thread, STOP_SIGNAL) == 0;
            at += entry->length;
        }
    }
    close(tasks);
    return signalled;
}

void oct_pause_threads(void)
{
    struct sigaction action = {.sa_handler = hold_still, .sa_flags = SA_RESTART};

    sigfillset(&action.sa_mask);
    atomic_store(&stopping, 1);
    sigaction(STOP_SIGNAL, &action, &earlier_action);

    unsigned signalled = signal_other_threads(), seen = 0;
    for (uint32_t since = oct_os_milliseconds();
         seen < signalled && oct_os_milliseconds() - since < STOP_PATIENCE; oct_os_yield(10)) {
        if (atomic_load(&stopped) > seen)
            since = oct_os_milliseconds();
        seen = atomic_load(&stopped);
    }
}

void oct_resume_threads(void)
{
    sigaction(STOP_SIGNAL, &earlier_action, NULL);
    atomic_store(&stopping, 0);
    while (atomic_load(&stopped) > 0)
        oct_os_yield(10);
}
