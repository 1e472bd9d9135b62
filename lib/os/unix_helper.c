/* Running addr2line on Linux and POSIX. The octavo command has this file too, without the rest. */
#include "code.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#define PATIENCE_SECONDS 120

#ifdef __linux__
#include <sys/auxv.h>
#define issetugid() getauxval(AT_SECURE)
#endif
#ifndef SOCK_CLOEXEC
#define SOCK_CLOEXEC 0
#endif

/* The empty environment keeps LD_PRELOAD from the helper. */
static char *const no_environment[] = {NULL};

#if OCT_OS_LINUX

static _Noreturn void become_addr2line(int socket, char *const *arguments)
{
    int channel = fcntl(socket, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);

    dup2(channel, STDIN_FILENO);
    dup2(channel, STDOUT_FILENO);
    dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDERR_FILENO);
    execvpe("addr2line", arguments, no_environment);
    execvpe("llvm-addr2line", arguments, no_environment);
    _exit(127);
}

/* posix_spawn allocates for its file actions, and fork would run the program's handlers. */
static pid_t spawn(int socket, char *const *arguments)
{
    sigset_t all, before;

    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pid_t process = vfork(); /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */
    if (process == 0)
        become_addr2line(socket, arguments); /* NOLINT(clang-analyzer-unix.Vfork) */
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return process;
}

#else

#include <spawn.h>

static pid_t spawn(int socket, char *const *arguments)
{
    posix_spawn_file_actions_t actions;
    pid_t process;

    if (posix_spawn_file_actions_init(&actions) != 0)
        return -1;
    posix_spawn_file_actions_adddup2(&actions, socket, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, socket, STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    if (posix_spawnp(&process, "addr2line", &actions, NULL, arguments, no_environment) != 0 &&
        posix_spawnp(&process, "llvm-addr2line", &actions, NULL, arguments, no_environment) != 0)
        process = -1;
    posix_spawn_file_actions_destroy(&actions);
    return process;
}

#endif

/* A set-id program must not run whatever its caller's PATH offers. */
void oct_os_helper_start(struct helper_process *helper, const char *path)
{
    const char *const arguments[] = {"addr2line", "-C", "-a", "-f", "-i", "-e", path, NULL};
    struct timeval patience = {.tv_sec = PATIENCE_SECONDS};
    int ends[2];

    if (issetugid() || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return;

    pid_t process = spawn(ends[1], (char *const *)arguments);

    /* If the program has closed standard error, the socket must not take its place. */
    int socket = process > 0 ? fcntl(ends[0], F_DUPFD_CLOEXEC, STDERR_FILENO + 1) : -1;
    *helper = (struct helper_process){process > 0 ? process : 0, socket, socket};
    close(ends[0]);
    close(ends[1]);
    setsockopt(socket, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
}

void oct_os_helper_write(const struct helper_process *helper, const char *text, size_t length)
{
    send((int)helper->input, text, length, MSG_NOSIGNAL);
}

size_t oct_os_helper_read(const struct helper_process *helper, char *text, size_t room)
{
    ssize_t got;

    while ((got = recv((int)helper->output, text, room, 0)) < 0 && errno == EINTR)
        continue;
    return got > 0 ? (size_t)got : 0;
}

void oct_os_helper_stop(struct helper_process *helper)
{
    if (helper->id == 0)
        return;
    shutdown((int)helper->input, SHUT_RDWR);
    close((int)helper->input);
    while (waitpid((pid_t)helper->id, NULL, 0) < 0 && errno == EINTR)
        continue;
    helper->id = 0;
}
