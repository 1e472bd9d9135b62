/* ELF images, loaded or on disk. Nothing here allocates or needs the engine. */
#ifndef OCT_STACK_ELF_FILE_H
#define OCT_STACK_ELF_FILE_H

#include "module.h"

#include <link.h>

/* A file, mapped whole; or, if `size` is 0, a loaded module whose addresses are moved by `base`. */
struct elf_image {
    uintptr_t base;
    size_t size;
    const ElfW(Phdr) * segments;
    size_t segment_count;
};

/* FNV-1a. */
uint64_t oct_hash_bytes(uint64_t hash, const void *bytes, size_t size);

/* Returns false unless `path` is a regular ELF file of this machine's word size and byte order. */
bool oct_elf_open(struct elf_image *image, const char *path);
void oct_elf_close(struct elf_image *image);

/* The bytes of the GNU build id, or NULL. */
const uint8_t *oct_elf_build_note(const struct elf_image *image, size_t *size);

/* The build id in hexadecimal. An image that has none gets "sum-" and a hash of its segments' and
 * its functions' places. */
void oct_elf_identify(const struct elf_image *image, char id[BUILD_ID_SIZE]);

/* The name of the function that covers `address` in a file's symbol tables, or NULL. */
const char *oct_elf_function_at(const struct elf_image *image, uint64_t address);

#endif
