/* Names for code addresses, from binutils' or LLVM's addr2line. Nothing here allocates or needs the
 * engine. It is for one thread at a time. */
#ifndef OCT_STACK_SYMBOLS_H
#define OCT_STACK_SYMBOLS_H

#include "module.h"

struct symbol {
    const char *function, *file; /* each NULL if unknown */
    unsigned line;
};

enum module_state {
    MODULE_PRESENT,
    MODULE_MISSING, /* or unreadable, or for another kind of machine */
    MODULE_CHANGED  /* the file is no longer the one that was loaded, so it gives no names */
};

/* What symbols.c asks of a module's file, in elf_file.c or plain_walk.c. A name is NULL, or lasts
 * until the next of these calls. */
enum module_state oct_module_state(const struct module *module);
const char *oct_module_function_at(const struct module *module, uint64_t offset);
void oct_module_close_file(void);

/* These read only the module's path and build_id. */
enum module_state oct_symbols_state(const struct module *module);

/* Finds the function at `offset`, after each function that was inlined there, and returns their
 * number, which is at least 1. They last until the next call. `module` may be NULL. */
size_t oct_symbols_find(const struct module *module, uint64_t offset, const struct symbol **found);

/* Ends the helper processes. */
void oct_symbols_close(void);

/* Copies a function's name into `room` bytes. A C++ name that is too long loses its template
 * arguments and parameters, innermost first, and only then its end. */
void oct_symbol_shorten(char *text, size_t room, const char *name);

/* Writes "FUNCTION (FILE:LINE)" or "FUNCTION (MODULE+0xOFFSET)". The name gives way to the place.
 */
void oct_symbol_format(char *text, size_t room, const struct symbol *symbol,
                       const struct module *module, uint64_t offset);

#endif
