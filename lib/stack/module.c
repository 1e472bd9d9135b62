/* Asking the loader about addresses, without its lock, and remembering the answers. */
#include "module.h"

#include "elf_file.h"
#include "os/kernel.h"
#include "store.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <string.h>
#include <sys/auxv.h>

/* The loader's answer. What it points to may be read only while the module is on our stack. */
struct sighting {
    uintptr_t address;
    struct placement placement;
    const char *name;
    struct elf_image image;
    const uint8_t *note; /* the build id, or NULL */
    size_t note_size;
};

/* By number; NULL until the first is added. */
static _Atomic(_Atomic(struct module *) *) modules;

#ifdef DLFO_STRUCT_HAS_EH_DBASE

#define LOADER_CALLS_MALLOC true

static bool has_started;

/* In a static program, glibc calls malloc while the tables of _dl_find_object are half made. */
__attribute__((constructor(101))) static void start(void)
{
    has_started = true;
}

static bool ask_loader(struct sighting *sighting, bool in_full)
{
    struct dl_find_object found;

    if ((!has_started && !getauxval(AT_BASE)) ||
        _dl_find_object((void *)sighting->address, &found) != 0)
        return false;
    sighting->placement =
        (struct placement){(uintptr_t)found.dlfo_map_start, (uintptr_t)found.dlfo_map_end,
                           DLFO_EH_SEGMENT_TYPE == PT_GNU_EH_FRAME ? found.dlfo_eh_frame : NULL};
    if (!in_full)
        return true;

    const struct link_map *map = found.dlfo_link_map;
    const ElfW(Ehdr) *header = found.dlfo_map_start;
    sighting->name = map && map->l_name ? map->l_name : "";
    sighting->image = (struct elf_image){.base = map ? map->l_addr : 0};
    if (!*sighting->name) {
        sighting->image.segments = (const void *)getauxval(AT_PHDR);
        sighting->image.segment_count = getauxval(AT_PHNUM);
    } else if (header->e_ident[EI_MAG0] == ELFMAG0 && header->e_ident[EI_MAG1] == ELFMAG1 &&
               header->e_phoff + header->e_phnum * sizeof(ElfW(Phdr)) <= 4 * KIB) {
        sighting->image.segments = (const void *)((const char *)header + header->e_phoff);
        sighting->image.segment_count = header->e_phnum;
    }
    return true;
}

#else

/* musl's loader has a heap of its own, and holds its lock only between the callbacks. */
#ifdef __GLIBC__
#define LOADER_CALLS_MALLOC true
#else
#define LOADER_CALLS_MALLOC false
#endif

static int match_module(struct dl_phdr_info *info, size_t size, void *context)
{
    struct sighting *sighting = context;
    struct placement found = {0};

    (void)size;
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        uintptr_t start = info->dlpi_addr + segment->p_vaddr;

        if (segment->p_type == PT_GNU_EH_FRAME)
            found.frame_index = (const uint8_t *)start;
        if (segment->p_type == PT_LOAD && sighting->address - start < segment->p_memsz) {
            found.start = start;
            found.end = start + segment->p_memsz;
        }
    }
    sighting->placement = found;
    sighting->name = (uintptr_t)info->dlpi_phdr == getauxval(AT_PHDR) ? "" : info->dlpi_name;
    sighting->image = (struct elf_image){info->dlpi_addr, 0, info->dlpi_phdr, info->dlpi_phnum};
    return found.end != 0;
}

static bool ask_loader(struct sighting *sighting, bool in_full)
{
    (void)in_full;
    return dl_iterate_phdr(match_module, sighting);
}

#endif

struct module *oct_module_numbered(size_t number)
{
    _Atomic(struct module *) *all = atomic_load(&modules);

    return all && number < MOST_MODULES ? atomic_load(&all[number]) : NULL;
}

static bool same_placement(const struct placement *a, const struct placement *b)
{
    return a->start == b->start && a->end == b->end && a->frame_index == b->frame_index;
}

bool oct_module_is_in_place(const struct module *module)
{
    struct sighting sighting = {.address = module->placement.start};

    return ask_loader(&sighting, false) && same_placement(&sighting.placement, &module->placement);
}

static const char *lasting_copy(const void *bytes, size_t size)
{
    char *copy = oct_store_alloc(size + 1);

    return copy && size > 0 ? memcpy(copy, bytes, size) : copy;
}

static char *append_hex(char *text, uintptr_t value, char after)
{
    for (int shift = (int)floor_log2(value | 1) / 4 * 4; shift >= 0; shift -= 4)
        *text++ = "0123456789abcdef"[value >> shift & 15];
    *text++ = after;
    return text;
}

static const char *read_link(const char *link)
{
    for (size_t room = 128; room <= 8 * KIB; room *= 4) {
        char *path = oct_store_alloc(room);
        long length = path ? kernel(SYS_readlinkat, (uintptr_t)AT_FDCWD, (uintptr_t)link,
                                    (uintptr_t)path, room, 0)
                           : -1;

        if (length < (long)room)
            return length > 0 ? path : NULL;
    }
    return NULL;
}

/* The file behind the module's code, whatever the directory was when it was opened. */
static const char *mapped_path(const struct elf_image *image)
{
    char link[64] = "/proc/self/map_files/";
    size_t page = getauxval(AT_PAGESZ);

    for (size_t i = 0; i < image->segment_count; i++) {
        const ElfW(Phdr) *segment = &image->segments[i];
        uintptr_t start = image->base + segment->p_vaddr;

        if (segment->p_type == PT_LOAD && segment->p_flags & PF_X) {
            char *end = append_hex(link + strlen(link), round_down(start, page), '-');

            append_hex(end, round_up(start + segment->p_filesz, page), '\0');
            return read_link(link);
        }
    }
    return NULL;
}

static const char *lasting_path(const struct sighting *sighting)
{
    const char *name = sighting->name;
    const char *path = *name == '/' ? NULL : mapped_path(&sighting->image);

    if (!path && !*name) {
        path = read_link("/proc/self/exe");
        name = getauxval(AT_EXECFN) ? (const char *)getauxval(AT_EXECFN) : "";
    }
    return path ? path : lasting_copy(name, strlen(name));
}

static struct module *new_module(const struct sighting *sighting)
{
    int saved_errno = errno;
    struct module *module = oct_store_alloc(sizeof *module);
    const char *path = lasting_path(sighting);
    const char *name = lasting_copy(sighting->name, strlen(sighting->name));
    const char *note = lasting_copy(sighting->note, sighting->note_size);
    uintptr_t loader_base = getauxval(AT_BASE);

    errno = saved_errno;
    if (!module || !path || !name || !note)
        return NULL;
    module->path = path;
    oct_elf_identify(&sighting->image, module->build_id);
    module->base = sighting->image.base;
    module->is_program = !*sighting->name;
    module->is_permanent = module->is_program ||
                           placement_holds(&sighting->placement, (uintptr_t)new_module) ||
                           placement_holds(&sighting->placement, (uintptr_t)getauxval);
    module->is_loader = LOADER_CALLS_MALLOC && loader_base && module->base == loader_base;
    module->placement = sighting->placement;
    module->name = name;
    module->note = note;
    module->note_size = sighting->note_size;
    return module;
}

static bool matches(const struct module *module, const struct sighting *sighting)
{
    return same_placement(&module->placement, &sighting->placement) &&
           module->note_size == sighting->note_size &&
           (!sighting->note || memcmp(module->note, sighting->note, sighting->note_size) == 0) &&
           strcmp(module->name, sighting->name) == 0;
}

struct module *oct_module_at(uintptr_t instruction, struct module *guess)
{
    struct sighting sighting = {.address = instruction};
    struct module *fresh = NULL;

    if (guess && guess->is_permanent && placement_holds(&guess->placement, instruction))
        return guess;
    if (!ask_loader(&sighting, true))
        return NULL;
    sighting.note = oct_elf_build_note(&sighting.image, &sighting.note_size);
    if (guess && matches(guess, &sighting))
        return guess;

    _Atomic(struct module *) *all = atomic_load(&modules);
    if (!all)
        atomic_compare_exchange_strong(&modules, &all, oct_store_alloc(MOST_MODULES * sizeof *all));
    all = atomic_load(&modules);
    for (size_t number = FIRST_MODULE; all && number < MOST_MODULES; number++) {
        struct module *module = atomic_load(&all[number]);

        if (!module) {
            if (!fresh && !(fresh = new_module(&sighting)))
                return NULL;
            fresh->number = (uint16_t)number;
            if (atomic_compare_exchange_strong(&all[number], &module, fresh))
                return fresh;
        }
        if (matches(module, &sighting))
            return module;
    }
    return NULL;
}
