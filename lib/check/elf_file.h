/* Reading a module's table of symbols from its file. Nothing here allocates. */
#ifndef OCT_CHECK_ELF_FILE_H
#define OCT_CHECK_ELF_FILE_H

#include <stdbool.h>
#include <stdint.h>

/* Whether any function that the file still has covers `address`, which is as the file counts. */
bool oct_elf_has_function_at(const char *path, uintptr_t address);

#endif
