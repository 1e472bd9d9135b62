/* Finding the program, and telling when the loader will ignore LD_PRELOAD, which it does in
 * silence. */
#include "launcher.h"

#include <err.h>
#include <fcntl.h>
#include <link.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

/* The kernel's limits on a #! line, and on scripts that interpret scripts. */
enum {
    LONGEST_FIRST_LINE = 256,
    DEEPEST_INTERPRETER = 4
};

#define LARGEST_SYMBOL_TABLE (256 << 20)

static bool is_executable(const char *path)
{
    struct stat file;
    return stat(path, &file) == 0 && S_ISREG(file.st_mode) && access(path, X_OK) == 0;
}

const char *find_program(const char *command)
{
    if (strchr(command, '/'))
        return is_executable(command) ? command : NULL;
    const char *search = getenv("PATH");
    char *rest = format("%s", search ? search : "/bin:/usr/bin");
    while (rest) {
        const char *directory = strsep(&rest, ":");
        const char *path = format("%s/%s", *directory ? directory : ".", command);
        if (is_executable(path))
            return path;
    }
    return NULL;
}

static bool read_at(const char *path, size_t offset, void *buffer, size_t size)
{
    int file = open(path, O_RDONLY);
    if (file < 0)
        return false;
    ssize_t length = pread(file, buffer, size, (off_t)offset);
    close(file);
    return length == (ssize_t)size;
}

/* The program that a script's #! line names, or NULL. */
static const char *interpreter_of(const char *path)
{
    char line[LONGEST_FIRST_LINE + 1] = "";
    read_at(path, 0, line, LONGEST_FIRST_LINE); /* a short script fills only part */
    const char *word = strncmp(line, "#!", 2) == 0 ? strtok(line + 2, " \t\n") : NULL;
    return word ? format("%s", word) : NULL;
}

static bool gains_privilege(const char *path)
{
    struct stat file;
    if (stat(path, &file) != 0)
        return false;
    return (file.st_mode & S_ISUID && file.st_uid != getuid()) ||
           (file.st_mode & S_ISGID && file.st_gid != getgid()) ||
           (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0);
}

/* For a program of another word size, the loader complains by itself. */
static bool read_header(const char *path, ElfW(Ehdr) * header)
{
    return read_at(path, 0, header, sizeof *header) &&
           memcmp(header->e_ident, ELFMAG, SELFMAG) == 0 &&
           header->e_phentsize == sizeof(ElfW(Phdr));
}

static bool is_static(const char *path)
{
    ElfW(Ehdr) header;
    ElfW(Phdr) segment;
    if (!read_header(path, &header))
        return false;
    for (size_t i = 0; i < header.e_phnum; i++)
        if (!read_at(path, header.e_phoff + i * sizeof segment, &segment, sizeof segment) ||
            segment.p_type == PT_INTERP)
            return false;
    return true;
}

/* A section's bytes and a terminator, or NULL. */
static char *read_section(const char *path, const ElfW(Ehdr) * header, size_t index, size_t *size)
{
    ElfW(Shdr) section;
    if (!read_at(path, header->e_shoff + index * sizeof section, &section, sizeof section) ||
        section.sh_size > LARGEST_SYMBOL_TABLE)
        return NULL;
    char *bytes = calloc(1, section.sh_size + 1);
    *size = section.sh_size;
    if (bytes && read_at(path, section.sh_offset, bytes, *size))
        return bytes;
    free(bytes);
    return NULL;
}

static bool has_dynamic_symbol(const char *path, const char *name, bool must_be_defined)
{
    ElfW(Ehdr) header;
    ElfW(Shdr) table = {0};
    size_t index = 0, size = 0, names_size = 0;
    if (!read_header(path, &header))
        return false;
    while (table.sh_type != SHT_DYNSYM)
        if (index == header.e_shnum ||
            !read_at(path, header.e_shoff + index++ * sizeof table, &table, sizeof table))
            return false;

    ElfW(Sym) *symbols = (void *)read_section(path, &header, index - 1, &size);
    char *names = read_section(path, &header, table.sh_link, &names_size);
    bool found = false;
    for (size_t i = 0; symbols && names && i < size / sizeof *symbols; i++)
        found |= (!must_be_defined || symbols[i].st_shndx != SHN_UNDEF) &&
                 symbols[i].st_name < names_size && strcmp(names + symbols[i].st_name, name) == 0;
    free(symbols);
    free(names);
    return found;
}

bool uses_address_sanitizer(const char *path)
{
    return has_dynamic_symbol(path, "__asan_init", false);
}

void warn_unless_preloadable(const char *path)
{
    for (int depth = 0; depth <= DEEPEST_INTERPRETER && path && is_executable(path); depth++) {
        const char *interpreter = interpreter_of(path);
        if (!interpreter && is_static(path))
            warnx("warning: %s is statically linked, so Octavo cannot be preloaded into it", path);
        else if (!interpreter && gains_privilege(path))
            warnx("warning: %s is set-id, so Octavo cannot be preloaded into it", path);
        else if (!interpreter && has_dynamic_symbol(path, "malloc", true))
            warnx("warning: %s has its own malloc, so its blocks may bypass Octavo", path);
        path = interpreter;
    }
}
