/* Asks addr2line about code addresses. Reading debug information is slow, so the helper process
 * for a module stays until the report is over. */
#include "symbols.h"

#include "elf_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <link.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    HELPER_COUNT = 8,
    PATIENCE_SECONDS = 30,
    TEXT_SIZE = 8192
};

struct module {
    uintptr_t address; /* the one asked about */
    uintptr_t base;
    const char *path;
};

struct helper {
    pid_t process; /* 0 in an unused entry */
    int socket;
    uintptr_t module_base;
};

static struct helper helpers[HELPER_COUNT];

static const char *program_path(void)
{
    static char path[PATH_MAX];
    ssize_t length = readlink("/proc/self/exe", path, sizeof path - 1);
    if (length < 0)
        return (const char *)getauxval(AT_EXECFN);
    path[length] = '\0';
    return path;
}

static int match_module(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    struct module *module = context;
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *part = &info->dlpi_phdr[i];
        if (part->p_type == PT_LOAD &&
            module->address - info->dlpi_addr - part->p_vaddr < part->p_memsz) {
            module->base = info->dlpi_addr;
            module->path = info->dlpi_name[0] ? info->dlpi_name : program_path();
            return 1;
        }
    }
    return 0;
}

/* The empty environment keeps LD_PRELOAD from the helper. */
static _Noreturn void become_addr2line(int socket, const char *path)
{
    const char *const arguments[] = {"addr2line", "-Cafip", "-e", path, NULL};
    char *const environment[] = {NULL};
    int channel = fcntl(socket, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    dup2(channel, STDIN_FILENO);
    dup2(channel, STDOUT_FILENO);
    dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDERR_FILENO);
    execvpe(arguments[0], (char *const *)arguments, environment);
    _exit(127);
}

/* posix_spawn allocates for its file actions, and fork would run the program's handlers. */
static pid_t spawn(int socket, const char *path)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pid_t process = vfork(); /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */
    if (process == 0)
        become_addr2line(socket, path); /* NOLINT(clang-analyzer-unix.Vfork) */
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return process;
}

static void stop(struct helper *helper)
{
    if (helper->process == 0)
        return;
    shutdown(helper->socket, SHUT_RDWR);
    close(helper->socket);
    while (waitpid(helper->process, NULL, 0) < 0 && errno == EINTR)
        continue;
    helper->process = 0;
}

static struct helper *helper_for(const struct module *module)
{
    static size_t turn;
    for (size_t i = 0; i < HELPER_COUNT; i++)
        if (helpers[i].process != 0 && helpers[i].module_base == module->base)
            return &helpers[i];

    /* A set-id program must not run whatever its caller's PATH offers. */
    int ends[2];
    if (getauxval(AT_SECURE) || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return NULL;
    pid_t process = spawn(ends[1], module->path);
    close(ends[1]);
    if (process < 0) {
        close(ends[0]);
        return NULL;
    }
    struct timeval patience = {.tv_sec = PATIENCE_SECONDS};
    setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    struct helper *helper = &helpers[turn++ % HELPER_COUNT];
    stop(helper);
    *helper = (struct helper){process, ends[0], module->base};
    return helper;
}

/* Returns addr2line's lines for `offset`, or NULL. Each answer starts with the address asked
 * about, so the answer for a second, impossible address marks the end of the first. */
static char *ask(struct helper *helper, uintptr_t offset)
{
    static char answer[TEXT_SIZE];
    int length =
        snprintf(answer, sizeof answer, "%" PRIxPTR "\n%" PRIxPTR "\n", offset, UINTPTR_MAX);
    send(helper->socket, answer, (size_t)length, MSG_NOSIGNAL);
    for (size_t used = 0; used < sizeof answer - 1;) {
        ssize_t got = recv(helper->socket, answer + used, sizeof answer - 1 - used, 0);

        if (got < 0 && errno == EINTR)
            continue;
        if (got <= 0)
            break;
        used += (size_t)got;
        answer[used] = '\0';
        char *end = strstr(answer, "\n0xffffffff");
        if (end && answer[used - 1] == '\n') {
            *end = '\0';
            return answer;
        }
    }
    stop(helper);
    return NULL;
}

/* Rewrites "0x1f: NAME at FILE:LINE" or " (inlined by) NAME at FILE:LINE" as a line of ours. */
static int format_frame(char *text, size_t room, char *line, const struct module *module)
{
    char *name = strpbrk(line, ":)");
    name = name && name[1] == ' ' && name[2] != '?' ? name + 2 : NULL;
    char *place = name ? strstr(name, " at ") : NULL;
    if (place) {
        *place = '\0';
        place += strlen(" at ");
        char *remark = strstr(place, " (discriminator");
        if (remark)
            *remark = '\0';
        if (!strstr(place, ":?"))
            return snprintf(text, room, "%s (%s)\n", name, place);
    }

    /* With no debug information, addr2line names the nearest symbol below, however far off. */
    uintptr_t offset = module->address - module->base;
    if (name && !oct_elf_has_function_at(module->path, offset))
        name = NULL;
    return snprintf(text, room, "%s%s(%s+%#" PRIxPTR ")\n", name ? name : "", name ? " " : "",
                    module->path, offset);
}

const char *oct_symbols_describe(uintptr_t return_address)
{
    static char text[TEXT_SIZE];
    struct module module = {.address = return_address - 1, .path = ""};
    struct helper *helper = dl_iterate_phdr(match_module, &module) ? helper_for(&module) : NULL;
    char *lines = helper ? ask(helper, module.address - module.base) : NULL;
    char nothing[] = "";
    if (!lines)
        lines = nothing;
    for (size_t used = 0; lines && used < sizeof text;)
        used +=
            (size_t)format_frame(text + used, sizeof text - used, strsep(&lines, "\n"), &module);
    return text;
}

void oct_symbols_close(void)
{
    for (size_t i = 0; i < HELPER_COUNT; i++)
        stop(&helpers[i]);
}
