/* Resources and their handles. */
#ifndef OCTT_RESOURCE_H
#define OCTT_RESOURCE_H

#include "map_format.h"

/* The resource that has this handle, or NULL. Takes any address. */
struct resource *octt_resource_of(Handle handle);

/* The resource's handle, or NULL. */
Handle octt_handle_of(struct resource *resource);

/* Gives the resource a handle, and with `load` fills it if it is empty. This may call back into the
 * program, after which any map or resource may be gone. */
OSErr octt_fetch(struct resource *resource, bool load, Handle *handle);

OSErr octt_attach(struct resource *resource, Handle handle);

/* Returns the handle, which is then an ordinary one, or NULL if it had none. */
Handle octt_detach(struct resource *resource);

/* Whether the handle has bytes that the next update must write. */
bool octt_is_unsaved(const struct resource *resource);

static inline void mark_saved(struct resource *resource)
{
    resource->attributes &= (uint8_t)~resChanged;
    resource->is_new = false;
}

/* Makes any such bytes the stored ones. The first leaves resChanged set, and the second clears it.
 */
OSErr octt_save(struct resource *resource);
OSErr octt_write_resource(struct resource *resource);

/* Makes sure that the resource has stored bytes, of a known size. */
OSErr octt_ensure_stored(struct resource *resource);

/* Brings the stored bytes into memory, at a new size, so that they can be changed. */
OSErr octt_make_pending(struct resource *resource, size_t size);

#endif
