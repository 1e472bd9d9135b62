/* The zones that a program has written itself and registered: "custom" zones. */
#ifndef REGISTRY_H
#define REGISTRY_H

#include <malloc/malloc.h>

#pragma GCC visibility push(hidden)

/* The member of a zone or of its introspection, or NULL if the zone has none. */
#define MEMBER_SINCE(zone, since, member) ((zone)->version >= (since) ? (zone)->member : NULL)
#define INTROSPECTION(zone, member)       ((zone)->introspect ? (zone)->introspect->member : NULL)

/* The custom zone that claims `block`, or NULL. Stores the block's size, or 0. */
malloc_zone_t *oct_registry_owner(const void *block, size_t *size);

/* Calls `visit` on each custom zone. It must not register or unregister any. */
void oct_registry_visit(void (*visit)(malloc_zone_t *zone, void *context), void *context);

/* Takes out a zone that is about to end, if it is there. */
void oct_registry_forget(malloc_zone_t *zone);

/* Every listed zone, custom or not, in a block for the caller to free; or NULL. */
vm_address_t *oct_registry_list(size_t *count);

#pragma GCC visibility pop

#endif
