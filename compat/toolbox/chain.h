/* The chain of open resource files, and what every Resource Manager call does on its way in and
 * out. */
#ifndef OCTT_CHAIN_H
#define OCTT_CHAIN_H

#include "resource.h"

/* From `newest`, the `older` links lead through `current` to the System file. */
extern struct chain {
    struct map *newest, *current;
    bool is_loading;
    bool is_started; /* the application's own file has been looked for */
} octt_chain;

extern OCT_THREAD_LOCAL OSErr octt_resource_error;

void octt_start_chain(void);

static inline void enter(void)
{
    octt_lock();
    if (!octt_chain.is_started)
        octt_start_chain();
}

static inline void leave(OSErr result)
{
    OCT_OWN(octt_resource_error) = unlock_with(result);
}

/* Enters, and finds a handle's resource. If there is none, leaves with resNotFound. */
struct resource *octt_enter_with(Handle handle);

struct map *octt_find_map(short number);

OSErr octt_open_map(const FSSpec *spec, int permission, short *number);
OSErr octt_create_map(const FSSpec *spec, OSType creator, OSType type);
OSErr octt_update_map(struct map *map);

/* Closes it even if the update fails. */
OSErr octt_close_map(struct map *map);

#endif
