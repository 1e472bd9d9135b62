/* See generator.h. */
#include "generator.h"

#include "dice.h"
#include "language.h"

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

enum {
    MOST_BLOCKS = 1000,
    MOST_ZONES = 10,
    THREADS = 4,
    KILO = 1024,
    MEGA = 1024 * KILO
};

/* A block or a zone that is alive at this point of the program. */
struct thing {
    size_t maker;
    unsigned member;
    size_t zone;  /* the maker of its zone, or of its parent; or 0 */
    bool bounded; /* a request may be refused */
    bool is_handle, can_be_parent, can_merge;
};

struct things {
    size_t count;
    struct thing all[MOST_BLOCKS + LARGEST_GROUP];
};

static struct things blocks, zones;
static const struct thing no_zone;
static uint64_t dice;
static bool is_heap_tight;

/* The statement being written, and its number. */
static struct statement *statement;
static size_t here;

/* Each program has a temperament, so that each stresses something else. */
static size_t crowd;
static uint64_t usual_size;
static unsigned handle_percent, zone_percent;
static bool merges_no_free; /* which costs the program its leak check */

/* ---- Choosing ---- */

static uint64_t between(uint64_t low, uint64_t high)
{
    return roll_evenly(&dice, low, high);
}

static bool percent(unsigned chance)
{
    return between(1, 100) <= chance;
}

static struct thing *any(struct things *things)
{
    return &things->all[between(0, things->count - 1)];
}

/* Sizes at the edge of a class are where the faults are. */
static uint64_t any_size(void)
{
    if (percent(10)) {
        uint64_t edge = (uint64_t)1 << between(0, 15);
        return edge + between(0, 2) - 1;
    }
    return roll_by_magnitude(&dice, 0, percent(2) ? 2 * MEGA : usual_size);
}

static const struct thing *any_zone(void)
{
    return zones.count && percent(zone_percent) ? any(&zones) : &no_zone;
}

/* ---- Writing ---- */

__attribute__((format(printf, 1, 2))) static void say(const char *format, ...)
{
    size_t length = strlen(statement->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(statement->text + length, sizeof statement->text - length, format, arguments);
    va_end(arguments);
}

static void say_number(uint64_t number)
{
    say(" %" PRIu64, number);
}

static void say_block(const struct thing *block)
{
    say(block->member ? " b%zu[%u]" : " b%zu", block->maker, block->member);
    if (block->maker != here)
        statement->needs[0] = block->maker;
}

static void say_zone(const char *preposition, const struct thing *zone)
{
    if (zone->maker)
        say("%s z%zu", preposition, zone->maker);
    statement->needs[1] = zone->maker;
}

static void expect_success(bool bounded)
{
    if (!bounded && !is_heap_tight)
        say("\nexpect ok");
}

/* ---- Blocks ---- */

static struct thing *new_block(size_t zone, bool bounded, unsigned member)
{
    struct thing *block = &blocks.all[blocks.count++];
    *block = (struct thing){here, member, zone, .bounded = bounded};
    say_block(block);
    say_number(any_size());
    return block;
}

static void write_group(const struct thing *zone)
{
    say("group");
    for (unsigned member = 1, count = (unsigned)between(1, 4); member <= count; member++)
        new_block(zone->maker, zone->bounded, member);
}

static void write_creation(void)
{
    static const char *const kinds[] = {"alloc", "alloc", "alloc", "zero", "near"};
    const struct thing *zone = any_zone();
    if (blocks.count && percent(10)) {
        const struct thing *neighbour = any(&blocks);
        say("near");
        new_block(neighbour->zone, neighbour->bounded, 0);
        say_block(neighbour);
        expect_success(neighbour->bounded);
        return;
    }
    if (percent(handle_percent)) {
        say("handle");
        new_block(zone->maker, zone->bounded, 0)->is_handle = true;
    } else if (percent(10)) {
        write_group(zone);
    } else if (percent(10)) {
        say("align");
        new_block(zone->maker, zone->bounded, 0);
        say_number((uint64_t)1 << between(0, percent(10) ? 20 : 13));
    } else {
        say("%s", kinds[between(0, sizeof kinds / sizeof *kinds - 1)]);
        new_block(zone->maker, zone->bounded, 0);
    }
    say_zone(" in", zone);
    expect_success(zone->bounded);
}

static void write_resize(const struct thing *block)
{
    say("resize");
    say_block(block);
    if (percent(2)) {
        say(" 0xffffffffffffff%02x", (unsigned)between(0, 255));
        if (!block->is_handle)
            say("\nexpect no-memory");
        return;
    }
    say(percent(40) ? " +" : " ");
    say("%" PRIu64, any_size());
    expect_success(block->bounded || block->is_handle);
}

static void write_handle_change(const struct thing *handle)
{
    static const char *const changes[] = {"lock",        "unlock", "unlock", "purgeable",
                                          "unpurgeable", "empty",  "refill"};
    const char *change = changes[between(0, sizeof changes / sizeof *changes - 1)];
    say("%s", change);
    say_block(handle);
    if (strcmp(change, "refill") == 0)
        say_number(any_size());
}

static void write_use(void)
{
    struct thing *block = any(&blocks);
    if (block->is_handle && percent(40)) {
        write_handle_change(block);
    } else if (percent(40)) {
        write_resize(block);
    } else if (percent(20)) {
        say("touch");
        say_block(block);
    } else {
        say("free");
        say_block(block);
        *block = blocks.all[--blocks.count];
    }
}

/* ---- Zones ---- */

static void write_zone(void)
{
    const struct thing *parent = any_zone();
    struct thing zone = {.maker = here};
    bool in_buffer = !parent->can_be_parent && percent(30);
    say("zone z%zu", here);
    if (parent->can_be_parent) {
        say_zone(" in", parent);
        zone.zone = parent->maker;
        zone.bounded = parent->bounded;
    } else if (in_buffer) {
        say(" buffer %" PRIu64, roll_by_magnitude(&dice, 8 * KILO, MEGA));
        zone.bounded = true;
    }
    bool no_free = !in_buffer && percent(15);
    if (no_free)
        say(" no-free");
    if (percent(15)) {
        say(" limit %" PRIu64, roll_by_magnitude(&dice, KILO, MEGA));
        zone.bounded = true;
    }
    zone.can_be_parent = !zone.zone && !in_buffer && !no_free;
    zone.can_merge = !in_buffer && (!no_free || merges_no_free);
    expect_success(false);
    zones.all[zones.count++] = zone;
}

/* Takes out those of `things` that are in the zone; or if there is an heir, passes them on. */
static void disband(struct things *things, size_t zone, const size_t *heir)
{
    for (size_t i = things->count; i-- > 0;) {
        struct thing *thing = &things->all[i];
        if (thing->zone != zone)
            continue;
        if (things == &zones && !heir)
            disband(&blocks, thing->maker, NULL);
        if (heir)
            thing->zone = *heir;
        else
            *thing = things->all[--things->count];
    }
}

static void write_zone_ending(void)
{
    struct thing *chosen = any(&zones), zone = *chosen;
    bool merging = zone.can_merge && percent(30), resetting = !merging && percent(30);
    if (merging)
        say("merge");
    else
        say(resetting ? "reset" : "destroy");
    say_zone("", &zone);
    if (!resetting)
        *chosen = zones.all[--zones.count];
    disband(&blocks, zone.maker, merging ? &zone.zone : NULL);
    disband(&zones, zone.maker, merging ? &zone.zone : NULL);
}

/* ---- Programs ---- */

static void write_rarity(void)
{
    if (percent(20)) {
        say(percent(80) ? "thread" : "join");
        say_number(between(0, THREADS - 1));
    } else if (percent(20)) {
        say(percent(70) ? "compact" : "purge");
        say_zone(" in", any_zone());
    } else if (zones.count < between(1, MOST_ZONES)) {
        write_zone();
    } else {
        write_zone_ending();
    }
}

void generate(struct program *program, uint64_t seed, bool tight_heap)
{
    is_heap_tight = tight_heap;
    dice = scramble(seed);
    blocks.count = zones.count = 0;
    crowd = (size_t)roll_by_magnitude(&dice, 16, MOST_BLOCKS);
    usual_size = roll_by_magnitude(&dice, 64, 64 * KILO);
    handle_percent = (unsigned)between(5, 60);
    zone_percent = (unsigned)between(10, 90);
    merges_no_free = percent(25);

    for (here = 0; here < program->length; here++) {
        statement = &program->statements[here];
        *statement = (struct statement){0};
        if (here == 0)
            say("version %d", LANGUAGE_VERSION);
        else if (percent(3))
            write_rarity();
        else if (blocks.count < between(1, crowd))
            write_creation();
        else
            write_use();
    }
}
