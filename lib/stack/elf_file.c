/* Build ids and symbol tables. A file may be damaged, so every range in it is checked. */
#include "elf_file.h"

#include "symbols.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define NATIVE_CLASS (sizeof(void *) == 8 ? ELFCLASS64 : ELFCLASS32)
#define NATIVE_DATA  (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? ELFDATA2MSB : ELFDATA2LSB)
#define MOST_HASHED  (64 * KIB)

uint64_t oct_hash_bytes(uint64_t hash, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const uint8_t *)bytes)[i]) * 0x100000001b3;
    return hash;
}

static const void *file_range(const struct elf_image *image, uint64_t offset, uint64_t size)
{
    return offset <= image->size && size <= image->size - offset
               ? (const void *)(image->base + (uintptr_t)offset)
               : NULL;
}

static const uint8_t *segment_bytes(const struct elf_image *image, const ElfW(Phdr) * segment)
{
    return image->size ? file_range(image, segment->p_offset, segment->p_filesz)
                       : (const void *)(image->base + segment->p_vaddr);
}

bool oct_elf_open(struct elf_image *image, const char *path)
{
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    const ElfW(Ehdr) *header = MAP_FAILED;
    struct stat status;

    *image = (struct elf_image){0};
    if (file < 0)
        return false;
    if (fstat(file, &status) == 0 && S_ISREG(status.st_mode) &&
        (size_t)status.st_size >= sizeof *header)
        header = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    if (header == MAP_FAILED)
        return false;
    image->base = (uintptr_t)header;
    image->size = (size_t)status.st_size;
    image->segment_count = header->e_phnum;
    image->segments = file_range(image, header->e_phoff, header->e_phnum * sizeof(ElfW(Phdr)));
    if (header->e_ident[EI_MAG1] == ELFMAG1 && header->e_ident[EI_CLASS] == NATIVE_CLASS &&
        header->e_ident[EI_DATA] == NATIVE_DATA && image->segments)
        return true;
    oct_elf_close(image);
    return false;
}

void oct_elf_close(struct elf_image *image)
{
    if (image->size)
        munmap((void *)image->base, image->size);
    *image = (struct elf_image){0};
}

const uint8_t *oct_elf_build_note(const struct elf_image *image, size_t *size)
{
    for (size_t i = 0; i < image->segment_count; i++) {
        const ElfW(Phdr) *segment = &image->segments[i];
        const uint8_t *notes = segment->p_type == PT_NOTE ? segment_bytes(image, segment) : NULL;
        size_t unit = segment->p_align == 8 ? 8 : 4;

        for (uint64_t at = 0; notes && at + sizeof(ElfW(Nhdr)) <= segment->p_filesz;) {
            const ElfW(Nhdr) *note = (const void *)(notes + at);
            uint64_t content = at + round_up(sizeof *note + (uint16_t)note->n_namesz, unit);

            if (content + note->n_descsz > segment->p_filesz)
                break;
            if (note->n_type == NT_GNU_BUILD_ID && note->n_namesz == sizeof "GNU" &&
                *(const char *)(note + 1) == 'G' && note->n_descsz > 0) {
                *size = min_size(note->n_descsz, BUILD_ID_SIZE / 2);
                return notes + content;
            }
            at = content + round_up(note->n_descsz, unit);
        }
    }
    return NULL;
}

static uint64_t hash_layout(const struct elf_image *image)
{
    uint64_t hash = 1;

    for (size_t i = 0; i < image->segment_count; i++) {
        const ElfW(Phdr) *segment = &image->segments[i];

        if (segment->p_type == PT_LOAD)
            hash = oct_hash_bytes(hash, &segment->p_memsz, sizeof segment->p_memsz);
        if (segment->p_type == PT_GNU_EH_FRAME && segment_bytes(image, segment))
            hash = oct_hash_bytes(hash, segment_bytes(image, segment),
                                  min_size(segment->p_filesz, MOST_HASHED));
    }
    return hash;
}

void oct_elf_identify(const struct elf_image *image, char id[BUILD_ID_SIZE])
{
    size_t size;
    const uint8_t *bytes = oct_elf_build_note(image, &size);
    uint64_t hash;

    if (!bytes) {
        hash = hash_layout(image);
        bytes = (const uint8_t *)&hash;
        size = sizeof hash;
        for (const char *prefix = "sum-"; *prefix;)
            *id++ = *prefix++;
    }
    for (size_t i = 0; i < 2 * size; i++)
        *id++ = "0123456789abcdef"[bytes[i / 2] >> (i % 2 ? 0 : 4) & 15];
    *id = '\0';
}

static const char *name_in_table(const struct elf_image *image, const ElfW(Shdr) * table,
                                 const ElfW(Shdr) * strings, uint64_t address)
{
    const ElfW(Sym) *symbols = file_range(image, table->sh_offset, table->sh_size);
    const char *names = file_range(image, strings->sh_offset, strings->sh_size);

    if (!symbols || !names || strings->sh_size == 0 || names[strings->sh_size - 1] != '\0')
        return NULL;
    for (size_t i = 0; i < table->sh_size / sizeof *symbols; i++)
        if (address - symbols[i].st_value < symbols[i].st_size &&
            ELF32_ST_TYPE(symbols[i].st_info) == STT_FUNC && symbols[i].st_name < strings->sh_size)
            return names + symbols[i].st_name;
    return NULL;
}

const char *oct_elf_function_at(const struct elf_image *image, uint64_t address)
{
    const ElfW(Ehdr) *header = file_range(image, 0, sizeof *header);
    const ElfW(Shdr) *sections =
        header ? file_range(image, header->e_shoff, header->e_shnum * sizeof *sections) : NULL;
    const char *name = NULL;

    for (size_t i = 0; sections && i < header->e_shnum && !name; i++)
        if ((sections[i].sh_type == SHT_SYMTAB || sections[i].sh_type == SHT_DYNSYM) &&
            sections[i].sh_link < header->e_shnum)
            name = name_in_table(image, &sections[i], &sections[sections[i].sh_link], address);
    return name;
}

/* The one file that is kept open for symbols. */
static const struct module *open_module;
static struct elf_image open_file;

void oct_module_close_file(void)
{
    oct_elf_close(&open_file);
    open_module = NULL;
}

static bool open_file_of(const struct module *module)
{
    if (open_module != module) {
        oct_module_close_file();
        open_module = oct_elf_open(&open_file, module->path) ? module : NULL;
    }
    return open_module != NULL;
}

enum module_state oct_module_state(const struct module *module)
{
    char id[BUILD_ID_SIZE];

    if (!open_file_of(module))
        return MODULE_MISSING;
    oct_elf_identify(&open_file, id);
    return strcmp(id, module->build_id) == 0 ? MODULE_PRESENT : MODULE_CHANGED;
}

const char *oct_module_function_at(const struct module *module, uint64_t offset)
{
    return open_file_of(module) ? oct_elf_function_at(&open_file, offset) : NULL;
}
