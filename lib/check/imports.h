/* Pointing a loaded module's calls of an imported function elsewhere. */
#ifndef OCT_CHECK_IMPORTS_H
#define OCT_CHECK_IMPORTS_H

#include <link.h>

typedef void import_target(void);

/* The new target for calls of `symbol`, or NULL to leave them. */
typedef import_target *import_chooser(const char *symbol, void *context);

/* Changes only calls through the PLT, so no function's address changes. For start-up, while there
 * is one thread. On processors whose PLT holds no plain addresses it does nothing. */
void oct_imports_rebind(const struct dl_phdr_info *module, import_chooser *choose, void *context);

#endif
