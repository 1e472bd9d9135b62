/* The sections of an ELF file. It may be damaged, so it is read and not mapped. */
#include "elf_file.h"

#include "base/base.h"

#include <fcntl.h>
#include <link.h>
#include <unistd.h>

static bool read_at(int file, void *to, size_t size, uintptr_t offset)
{
    return pread(file, to, size, (off_t)offset) == (ssize_t)size;
}

static bool table_covers(int file, const ElfW(Shdr) * table, uintptr_t address)
{
    ElfW(Sym) symbols[64];

    for (size_t done = 0; done < table->sh_size; done += sizeof symbols) {
        size_t size = min_size(table->sh_size - done, sizeof symbols);

        if (!read_at(file, symbols, size, table->sh_offset + done))
            return false;
        for (size_t i = 0; i < size / sizeof *symbols; i++)
            if (ELF32_ST_TYPE(symbols[i].st_info) == STT_FUNC &&
                address - symbols[i].st_value < symbols[i].st_size)
                return true;
    }
    return false;
}

bool oct_elf_has_function_at(const char *path, uintptr_t address)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ElfW(Ehdr) header;
    ElfW(Shdr) section;
    bool found = false;

    if (file < 0)
        return false;

    size_t sections = read_at(file, &header, sizeof header, 0) ? header.e_shnum : 0;
    for (size_t i = 0; i < sections && !found; i++)
        found = read_at(file, &section, sizeof section, header.e_shoff + i * sizeof section) &&
                (section.sh_type == SHT_SYMTAB || section.sh_type == SHT_DYNSYM) &&
                table_covers(file, &section, address);
    close(file);
    return found;
}
