/* Snapshots of the zones' live blocks. A block is noted as two numbers of variable length: how far
 * it lies past the one before, and its length. So most take two bytes. A length of 0 says that the
 * first number is the zone of those that follow; the next then tells whether they have notes. */
#include "interface.h"
#include "shard.h"

#include <string.h>

#define DIGIT_BITS 7
#define MORE       (1U << DIGIT_BITS)

struct writer {
    uint8_t *bytes; /* NULL while they are being counted */
    size_t size;
    const char *last_end;
};

static void put(struct writer *writer, uintptr_t number)
{
    do {
        if (writer->bytes)
            writer->bytes[writer->size] = (uint8_t)(number % MORE | (number >= MORE ? MORE : 0));
        writer->size++;
        number /= MORE;
    } while (number != 0);
}

static uintptr_t get(const uint8_t **next)
{
    uintptr_t number = 0;

    for (unsigned shift = 0;; shift += DIGIT_BITS) {
        number |= (uintptr_t)(**next % MORE) << shift;
        if (*(*next)++ < MORE)
            return number;
    }
}

/* A note is in the program's reach, so it is copied at a fixed size: both passes must agree. */
static void put_block(const struct block *block, void *context)
{
    struct writer *writer = context;

    put(writer, distance(writer->last_end, block->start) / GRANULE);
    put(writer, block->footprint / GRANULE);
    writer->last_end = block->start + block->footprint;
    if (!block->note)
        return;
    put(writer, block->footprint - block->capacity);
    if (writer->bytes)
        memcpy(writer->bytes + writer->size, block->note, sizeof *block->note);
    writer->size += sizeof *block->note;
}

static void put_zone(oct_zone *zone, void *context)
{
    put(context, (uintptr_t)public_zone(zone));
    put(context, 0);
    put(context, zone->policy.note_size);
    oct_zones_each_block(zone, put_block, context);
}

static void put_home(oct_zone *zone, void *context)
{
    if (zone->flags & ZONE_HOME)
        put_zone(zone, context);
}

size_t oct_zones_snapshot(oct_zone *zone, void *rows)
{
    struct writer writer = {.bytes = rows};

    if (is_default_zone(zone))
        oct_tree_each(zone ? put_home : put_zone, &writer);
    else
        oct_shard_each(zone, put_zone, &writer);
    return writer.size;
}

int oct_zones_visit_snapshot(const void *rows, size_t size, oct_visitor *visit, void *context)
{
    oct_zone *zone = NULL;
    uintptr_t end = 0;
    bool has_notes = false;
    int result = 0;

    for (const uint8_t *next = rows; result == 0 && distance(rows, next) < size;) {
        uintptr_t first = get(&next), footprint = get(&next) * GRANULE;

        if (footprint == 0) {
            zone = (oct_zone *)first;
            has_notes = get(&next) != 0;
            continue;
        }

        struct oct_block block = {.start = (void *)(end + first * GRANULE),
                                  .size = footprint,
                                  .footprint = footprint,
                                  .zone = zone};
        end = (uintptr_t)block.start + footprint;
        if (has_notes) {
            struct note note;

            block.size -= get(&next);
            memcpy(&note, next, sizeof note);
            next += sizeof note;
            block.size = excess(block.size, note.slack);
            block.family = note.family;
            block.tag = note.tag;
        }
        result = visit(&block, context);
    }
    return result;
}
