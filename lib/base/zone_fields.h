/* What the zone layer keeps in a span's descriptor. No lower layer reads it. */
#ifndef OCT_ZONE_FIELDS_H
#define OCT_ZONE_FIELDS_H

#include "bits.h"
#include "list.h"

/* What an exact zone knows of a block. */
struct note {
    uint32_t tag;
    uint16_t slack; /* capacity less the requested size */
    uint16_t family;
};

/* In every descriptor. */
#define ZONE_FIELDS                                                                                \
    struct link in_zone; /* among the spans of its zone */                                         \
    oct_zone *zone;      /* NULL in the default zone's slabs and large blocks */                   \
    union {                                                                                        \
        struct note *notes;     /* a slab of an exact zone: one for each block */                  \
        struct packed **guests; /* a packed segment: the child extents in it, or NULL */           \
    };                                                                                             \
    struct tray *tray; /* of a zone's slab */                                                      \
    struct note note;  /* of a large block */

/* These share their place with a slab's bitmap. */
#define ZONE_VARIANTS struct packed *packed;

#endif
