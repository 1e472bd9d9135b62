/* What the zone layer keeps in a span's descriptor. No lower layer reads it. */
#ifndef OCT_ZONE_FIELDS_H
#define OCT_ZONE_FIELDS_H

#include "bits.h"
#include "list.h"

/* What an exact zone knows of a block. It lies in the block's last bytes, unless that is a large
 * block. */
struct note {
    uint8_t padding; /* takes the commonest overrun: a string's final NUL */
    uint8_t family;
    uint16_t slack; /* capacity less the requested size */
    uint32_t tag;
};

/* In every descriptor. */
#define ZONE_FIELDS                                                                                \
    struct link in_zone; /* among the spans of its zone */                                         \
    oct_zone *zone;      /* NULL in the default zone's slabs and large blocks */                   \
    union {                                                                                        \
        struct note note; /* of a large block */                                                   \
        uint8_t hole_bin; /* of an extent: the bin that lists it, or 0 */                          \
    };

#define ZONE_FIELDS_INIT(span) ((span)->zone = NULL)

#endif
