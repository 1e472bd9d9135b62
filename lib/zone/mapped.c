/* Mapping a contiguous zone's range, and keeping its resident memory within the budget. */
#include "lot.h"
#include "os/os.h"
#include "page/budget.h"
#include "page/huge.h"
#include "page/range.h"

/* A block of 16 bytes takes 48 with its red zones, and these do not count towards the capacity.
 * Low addresses are too few to spare so many for a large zone. */
#define CHECKED_FACTOR ((size_t)(CHECK_KEEPS_LIMITS ? 4 : 1))
#define LARGE_LOW_ZONE (32 * MIB)

/* The checking layer keeps a shadow record of one granule for every two. */
#define SHADOW_RATIO 2

#define DENSE_RUN           (4 * HUGE_PAGE)
#define LEAST_RECORDS_PURGE (128 * KIB) /* a smaller hole has hardly a page of marks */

/* `header` is the room for the mapped_range, and what follows it. */
static struct range *map_range(oct_zone *zone, size_t prefix, size_t size, bool low, size_t header)
{
    size_t granules = size / GRANULE, grain = mapping_unit();
    struct span *span =
        has_grains(zone) || oct_resident_allows(size) ? oct_range_take(prefix + size, low) : NULL;
    if (!span)
        return NULL;

    size_t resident = round_up(header, CACHE_LINE);
    size_t pieces = resident + words_for(span->size / grain + 1) * sizeof(uint64_t);
    /* The tree's families then fill cache lines: only its root follows them. */
    pieces += -(pieces + oct_pieces_record_size(granules) - sizeof(size_t)) % CACHE_LINE;

    size_t numbers = pieces + oct_pieces_record_size(granules);
    size_t marks = numbers + (granules / DISTRICT + 1) * sizeof(uint16_t);
    size_t shadow = round_up(marks + granules + 1, GRANULE);
    struct span *records =
        oct_range_take(shadow + (OCT_CHECKING ? span->size / SHADOW_RATIO : 0), false);
    if (!records || (OCT_NEEDS_COMMIT &&
                     !(range_commit(span->start, prefix) && range_commit(records->start, pieces) &&
                       oct_pieces_commit(granules, records->start + pieces, (struct piece){0, 0}) &&
                       oct_pieces_commit(granules, records->start + pieces,
                                         (struct piece){granules, granules}) &&
                       range_commit(records->start + marks + granules - 1, 2)))) {
        if (records)
            oct_range_give(records);
        oct_range_give(span);
        return NULL;
    }

    struct mapped_range *mapped = (struct mapped_range *)(void *)records->start;
    *mapped = (struct mapped_range){.range = {.base = span->start + prefix,
                                              .marks = (uint8_t *)records->start + marks,
                                              .handle_floor = granules,
                                              .span = span},
                                    .caches = {{.lists = &oct_no_lists}, {.lists = &oct_no_lists}},
                                    .records = records,
                                    .resident = (uint64_t *)(void *)(records->start + resident),
                                    .lot_numbers = (uint16_t *)(void *)(records->start + numbers),
                                    .grain_shift = floor_log2(grain / GRANULE)};
    oct_pieces_init(&mapped->range.pieces, granules, records->start + pieces);
    mapped->root = oct_pieces_root(&mapped->range.pieces);
    if (has_parts(zone)) {
        zone->held += size;
        oct_resident_add(size);
    }
#if OCT_CHECKING
    span->checks = records->start + shadow;
#endif
    span->zone = zone;
    span_publish(span, KIND_RANGE, zone->lock);
    return &mapped->range;
}

bool oct_mapped_open(oct_zone *zone, const struct oct_zone_config *config)
{
    const size_t most = round_down(LARGEST_REQUEST / CHECKED_FACTOR, GRANULE);
    size_t prefix = round_up(config->extra, oct_os_page_size());
    size_t capacity = excess(round_down(config->capacity, GRANULE), prefix);
    size_t first =
        has_parts(zone) ? excess(round_down(config->start_size, GRANULE), prefix) : capacity;
    bool low = config->flags & OCT_ZONE_LOW;
    size_t factor = low && capacity > LARGE_LOW_ZONE ? 1 : CHECKED_FACTOR;
    size_t header = sizeof(struct mapped_range) + (has_parts(zone) ? sizeof(struct parts) : 0);

    if (first == 0 || first > most ||
        !(zone->range = map_range(zone, prefix, first * factor, low, header)))
        return false;
    mapped_of(zone->range)->capacity = capacity;
    zone->extra = prefix > 0 ? zone->range->span->start : NULL;
    if (has_parts(zone))
        oct_parts_open(zone, min_size(capacity, most) * factor);
    return true;
}

struct range *oct_mapped_take(oct_zone *zone, size_t size)
{
    return map_range(zone, 0, size, zone->range->span->pool == oct_range_pool(true),
                     sizeof(struct mapped_range));
}

/* Else the kernel would fill in again what is purged. */
static void end_huge_pages(struct mapped_range *mapped)
{
    if (mapped->has_huge_pages)
        oct_huge_advise_new(mapped->range.span->start, mapped->range.span->size);
    mapped->has_huge_pages = false;
}

void oct_mapped_give(oct_zone *zone, struct range *range)
{
    struct mapped_range *mapped = mapped_of(range);
    size_t held = has_parts(zone) ? range_size(range) : zone->held;

#if OCT_CHECKING
    mapped->range.span->checks = NULL;
#endif
    end_huge_pages(mapped);
    oct_forecast_close(&mapped->forecast);
    zone->held -= held;
    oct_resident_subtract(held);
    oct_budget_grant(&mapped->granted, 0);
    oct_range_give(mapped->range.span);
    oct_range_give(mapped->records);
}

void oct_mapped_close(oct_zone *zone)
{
    for (struct range *range = zone->range, *next; range; range = next) {
        next = next_range(range);
        oct_mapped_give(zone, range);
    }
}

/* The grains that a piece touches, and those that it covers. */
static struct piece grains_of(const struct mapped_range *mapped, struct piece piece)
{
    return (struct piece){piece.from >> mapped->grain_shift,
                          ((piece.to - 1) >> mapped->grain_shift) + 1};
}

static struct piece grains_in(const struct mapped_range *mapped, struct piece piece)
{
    return (struct piece){round_up(piece.from, (size_t)1 << mapped->grain_shift) >>
                              mapped->grain_shift,
                          piece.to >> mapped->grain_shift};
}

static struct piece intersection(struct piece a, struct piece b)
{
    size_t from = max_size(a.from, b.from);

    return (struct piece){from, max_size(from, min_size(a.to, b.to))};
}

static size_t bytes_of(const struct mapped_range *mapped, size_t grains)
{
    return grains * GRANULE << mapped->grain_shift;
}

/* Steps `run` on to the next resident grains below `end`, or returns false. */
static bool next_resident(const struct mapped_range *mapped, struct piece *run, size_t end)
{
    run->from = bits_next(mapped->resident, run->to, end, true);
    run->to = bits_next(mapped->resident, run->from, end, false);
    return run->from < end;
}

static size_t resident_bytes(const struct mapped_range *mapped, struct piece grains)
{
    size_t count = 0;

    for (struct piece run = {.to = grains.from}; next_resident(mapped, &run, grains.to);)
        count += piece_length(run);
    return bytes_of(mapped, count);
}

static size_t absent_bytes(const struct mapped_range *mapped, struct piece grains)
{
    return bytes_of(mapped, piece_length(grains)) - resident_bytes(mapped, grains);
}

/* Commits grains, and the records of their districts. */
static bool commit(const struct mapped_range *mapped, struct piece grains)
{
    if (!OCT_NEEDS_COMMIT)
        return true;

    const struct range *range = &mapped->range;
    struct piece part = {
        round_down(grains.from << mapped->grain_shift, DISTRICT),
        min_size(round_up(grains.to << mapped->grain_shift, DISTRICT), range->pieces.granules)};
    char *start = range->base + bytes_of(mapped, grains.from);
#if OCT_CHECKING
    if (!range_commit((char *)range->span->checks +
                          distance(range->span->start, range_address(range, part.from)) /
                              SHADOW_RATIO,
                      piece_length(part) * GRANULE / SHADOW_RATIO))
        return false;
#endif
    return range_commit(start, min_size(bytes_of(mapped, piece_length(grains)),
                                        distance(start, span_end(range->span)))) &&
           range_commit(range->marks + part.from - 1, piece_length(part) + 2) &&
           range_commit(mapped->lot_numbers + part.from / DISTRICT,
                        (piece_length(part) / DISTRICT + 1) * sizeof *mapped->lot_numbers) &&
           oct_pieces_commit(range->pieces.granules, range->pieces.starts, part);
}

void oct_mapped_commit(const struct range *range, struct piece part)
{
    if (range->span)
        commit(mapped_of(range), grains_of(mapped_of(range), part));
}

bool oct_mapped_allows(const oct_zone *zone, struct piece part)
{
    const struct mapped_range *mapped = mapped_of(zone->range);
    size_t absent = absent_bytes(mapped, grains_of(mapped, part));

    return absent == 0 || (oct_resident_allows(absent) && commit(mapped, grains_of(mapped, part)));
}

size_t oct_mapped_note_take(oct_zone *zone, struct piece hole, struct piece part)
{
    struct mapped_range *mapped = mapped_of(zone->range);
    struct piece grains = grains_of(mapped, part);
    size_t absent = absent_bytes(mapped, grains), dirty_end = 0;

    mapped->idle -= resident_bytes(mapped, intersection(grains, grains_in(mapped, hole)));
    mapped->stuck = min_size(mapped->stuck, mapped->idle);
    if (absent == 0)
        return SIZE_MAX;
    for (struct piece run = {.to = grains.from}; next_resident(mapped, &run, grains.to);)
        dirty_end = bytes_of(mapped, run.to);
    bits_fill(mapped->resident, grains.from, grains.to, true);
    zone->held += absent;
    oct_resident_add(absent);
    return OCT_PURGE_ZEROES ? excess(dirty_end, part.from * GRANULE) : SIZE_MAX;
}

void oct_mapped_note_give(oct_zone *zone, struct piece hole, struct piece part)
{
    struct mapped_range *mapped = mapped_of(zone->range);

    mapped->idle += bytes_of(
        mapped, piece_length(intersection(grains_of(mapped, part), grains_in(mapped, hole))));
}

/* After DENSE_RUN bytes of small blocks, the next huge page wastes a quarter of that at worst.
 * For the row flat-handles. */
void oct_mapped_consider_huge(oct_zone *zone, struct piece part, const struct fit *fit)
{
    struct mapped_range *mapped = mapped_of(zone->range);
    size_t *dense = &mapped->dense[fit->high];
    char *page = align_up(range_address(zone->range, part.from), HUGE_PAGE);

    *dense = fit->least <= oct_os_page_size() ? *dense + piece_length(part) * GRANULE : 0;
    if (*dense >= DENSE_RUN && page < range_address(zone->range, part.to) &&
        page + HUGE_PAGE <= span_end(zone->range->span) && oct_huge_suits_dense()) {
        oct_huge_advise(page, HUGE_PAGE, true);
        mapped->has_huge_pages = true;
    }
}

/* Inside a hole the marks and bitmaps are zeros, so their pages can go too. A search may still read
 * the bitmaps there, and the districts at its ends stay committed for their neighbours. */
static void purge_records(const struct range *range, struct piece inside)
{
    if (OCT_NEEDS_COMMIT) {
        inside.from = min_size(inside.from + 2 * DISTRICT, inside.to);
        inside.to = max_size(excess(inside.to, 2 * DISTRICT), inside.from);
    }

    size_t word = inside.from / WORD_BITS + 1, words = excess(inside.to / WORD_BITS, word);

    oct_range_decommit_within(range->marks + inside.from, piece_length(inside));
    oct_os_purge_within(range->pieces.starts + word, words * sizeof(uint64_t));
    oct_os_purge_within(range->pieces.holes + word, words * sizeof(uint64_t));
    oct_os_purge_within(range->pieces.bounds + word, words * sizeof(size_t));
#if OCT_CHECKING
    oct_range_decommit_within((char *)range->span->checks +
                                  distance(range->span->start, range_address(range, inside.from)) /
                                      SHADOW_RATIO,
                              piece_length(inside) * GRANULE / SHADOW_RATIO);
#endif
}

/* Purges from the top of a hole down, until only `keep` bytes are idle. */
static void purge_hole(oct_zone *zone, struct piece hole, size_t keep)
{
    struct mapped_range *mapped = mapped_of(zone->range);
    struct piece grains = grains_in(mapped, hole), run = {grains.to, grains.to};
    size_t before = mapped->idle;

    while (mapped->idle > keep &&
           (run.to = bits_after_last(mapped->resident, run.from, true)) > grains.from) {
        size_t wanted = (mapped->idle - keep - 1) / bytes_of(mapped, 1) + 1;
        size_t floor = max_size(grains.from, excess(run.to, wanted));

        for (run.from = run.to; run.from > floor && bit_test(mapped->resident, run.from - 1);)
            run.from--;

        size_t size = bytes_of(mapped, piece_length(run));
        if (!oct_range_decommit(mapped->range.base + bytes_of(mapped, run.from), size))
            continue;
        bits_fill(mapped->resident, run.from, run.to, false);
        mapped->idle -= size;
        zone->held -= size;
        oct_resident_subtract(size);
    }
    if (before - mapped->idle >= LEAST_RECORDS_PURGE)
        purge_records(&mapped->range, (struct piece){run.from << mapped->grain_shift, hole.to});
}

/* The longest hole goes first: it lies between the pointers and the handles, and has what the one
 * kind has left while the other is busy. Then, as blocks take the lowest place, the highest. */
static void purge_down_to(oct_zone *zone, size_t keep)
{
    struct mapped_range *mapped = mapped_of(zone->range);
    struct piece rest = whole_range(zone->range);

    if (mapped->idle > keep) {
        end_huge_pages(mapped);
        purge_hole(zone, oct_pieces_longest(&zone->range->pieces), keep);
    }
    while (mapped->idle > keep) {
        struct piece hole =
            oct_pieces_find(&zone->range->pieces, (size_t)1 << mapped->grain_shift, rest, true);

        if (hole.to == 0)
            break;
        purge_hole(zone, hole, keep);
        rest.to = hole.from;
    }
    mapped->stuck = mapped->idle > keep ? mapped->idle : 0;
}

void oct_mapped_purge(oct_zone *zone)
{
    purge_down_to(zone, 0);
    oct_budget_grant(&mapped_of(zone->range)->granted, 0);
}

/* The zone cache has the other eighth of the live bytes. A purge goes an eighth further than it
 * must, so that purges are few. */
void oct_mapped_review(oct_zone *zone)
{
    struct mapped_range *mapped = mapped_of(zone->range);
    size_t earned = excess(zone->charge, zone->body->place_bytes + lots_unused(zone)) / 8;

    if (!oct_zone_may_keep(&mapped->granted, excess(mapped->idle, 2 * mapped->stuck), earned))
        purge_down_to(zone, (mapped->granted + earned) / 8 * 7);
}
