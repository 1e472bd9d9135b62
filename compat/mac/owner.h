/* A handle's owner and its word. They are kept outside the zone, so they take none of its room. */
#ifndef OCTM_OWNER_H
#define OCTM_OWNER_H

#include "master.h"

struct ownership {
    const struct oct_mac_owner *owner;
    void *word;
};

/* Both fields are NULL for a handle with no owner. These need the lock. */
struct ownership octm_ownership(struct handle handle);
OSErr octm_set_ownership(struct handle handle, struct ownership ownership);

#endif
