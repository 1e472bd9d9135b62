/* A module's PLT jumps through a table of addresses, which its DT_JMPREL relocations name. */
#include "imports.h"

#include "base/base.h"
#include "os/kernel.h"

#include <sys/auxv.h>
#include <sys/mman.h>

#if defined __x86_64__ || defined __i386__ || defined __aarch64__ || defined __arm__ ||            \
    defined __riscv || defined __s390__ || defined __m68k__
#define PLT_HOLDS_ADDRESSES true
#else
#define PLT_HOLDS_ADDRESSES false
#endif

#define SYMBOL_SHIFT (sizeof(ElfW(Addr)) == 8 ? 32 : 8) /* in a relocation's r_info */

static const ElfW(Phdr) * segment_of_type(const struct dl_phdr_info *module, ElfW(Word) type)
{
    for (size_t i = 0; i < module->dlpi_phnum; i++)
        if (module->dlpi_phdr[i].p_type == type)
            return &module->dlpi_phdr[i];
    return NULL;
}

static uintptr_t dynamic_value(const struct dl_phdr_info *module, long tag)
{
    const ElfW(Phdr) *segment = segment_of_type(module, PT_DYNAMIC);
    const ElfW(Dyn) *entry = segment ? (void *)(module->dlpi_addr + segment->p_vaddr) : NULL;

    while (entry && entry->d_tag != DT_NULL && entry->d_tag != tag)
        entry++;
    return entry && entry->d_tag == tag ? entry->d_un.d_val : 0;
}

/* glibc relocates these entries in place on most processors, and musl never does. */
static const void *dynamic_address(const struct dl_phdr_info *module, long tag)
{
    uintptr_t value = dynamic_value(module, tag);

    return (const void *)(value < module->dlpi_addr ? module->dlpi_addr + value : value);
}

/* The loader has made the whole pages of PT_GNU_RELRO read-only. */
static void store(const struct dl_phdr_info *module, import_target **place, import_target *target)
{
    const ElfW(Phdr) *sealed = segment_of_type(module, PT_GNU_RELRO);
    size_t size = getauxval(AT_PAGESZ);
    uintptr_t page = round_down((uintptr_t)place, size);
    uintptr_t start = sealed ? module->dlpi_addr + sealed->p_vaddr : 0;

    if (!sealed || page < round_down(start, size) ||
        page >= round_down(start + sealed->p_memsz, size)) {
        *place = target;
    } else if (kernel(SYS_mprotect, page, size, PROT_READ | PROT_WRITE, 0, 0) == 0) {
        *place = target;
        kernel(SYS_mprotect, page, size, PROT_READ, 0, 0);
    }
}

void oct_imports_rebind(const struct dl_phdr_info *module, import_chooser *choose, void *context)
{
    const char *relocations = dynamic_address(module, DT_JMPREL);
    const char *names = dynamic_address(module, DT_STRTAB);
    const ElfW(Sym) *symbols = dynamic_address(module, DT_SYMTAB);
    size_t size = PLT_HOLDS_ADDRESSES ? dynamic_value(module, DT_PLTRELSZ) : 0;
    size_t step =
        dynamic_value(module, DT_PLTREL) == DT_RELA ? sizeof(ElfW(Rela)) : sizeof(ElfW(Rel));

    for (size_t at = 0; at < size; at += step) {
        const ElfW(Rel) *relocation = (const void *)(relocations + at);
        const ElfW(Sym) *symbol = &symbols[relocation->r_info >> SYMBOL_SHIFT];
        import_target *target =
            symbol->st_shndx == SHN_UNDEF ? choose(names + symbol->st_name, context) : NULL;

        if (target)
            store(module, (import_target **)(module->dlpi_addr + relocation->r_offset), target);
    }
}
