/* Keeping the figures. A new peak costs no more than any other sample: it only takes a new number,
 * and each site saves its figures of the last peak when it first changes after it. */
#include "ledger.h"

#include "os/os.h"
#include "stack/store.h"

#include <string.h>

#define MOST_LABELS    1000 /* for programs that name a zone after each request */
#define LONGEST_LABEL  200
#define UNTIMED_BYTES  MIB
#define UNTIMED_BLOCKS 32

struct ledger oct_ledger;

static void mark_point(void)
{
    uint64_t *point = &oct_ledger.points[oct_ledger.point_count - 1];

    if (*point < oct_ledger.live_bytes)
        *point = oct_ledger.live_bytes;
}

static void halve_points(void)
{
    uint64_t *points = oct_ledger.points;

    for (size_t i = 0; i < MOST_POINTS / 2; i++)
        points[i] = points[2 * i] > points[2 * i + 1] ? points[2 * i] : points[2 * i + 1];
    oct_ledger.point_count = MOST_POINTS / 2;
    oct_ledger.point_shift++;
}

void oct_ledger_read_clock(void)
{
    uint32_t clock = oct_os_milliseconds();

    oct_ledger.grace = clock == oct_ledger.clock ? UNTIMED_BYTES : 0;
    oct_ledger.now += clock - oct_ledger.clock;
    oct_ledger.clock = clock;
    while (oct_ledger.now >> oct_ledger.point_shift >= oct_ledger.point_count) {
        if (oct_ledger.point_count == MOST_POINTS)
            halve_points();
        oct_ledger.points[oct_ledger.point_count++] = oct_ledger.live_bytes;
    }
}

/* The clock costs a system call. While samples come faster than it ticks, most of them go without:
 * up to UNTIMED_BYTES, or UNTIMED_BLOCKS that come or go. A resize is no block. */
static void time_change(struct weight weight)
{
    uint64_t least = weight.blocks > 0 ? UNTIMED_BYTES / UNTIMED_BLOCKS : 0;
    uint64_t charge = weight.bytes > least ? weight.bytes : least;

    if (charge < oct_ledger.grace)
        oct_ledger.grace -= charge;
    else
        oct_ledger_read_clock();
}

void oct_ledger_restart(void)
{
    oct_ledger.first_peak_number = ++oct_ledger.peak_number;
    oct_ledger.points[0] = oct_ledger.peak_bytes = oct_ledger.live_bytes;
    oct_ledger.point_count = 1;
    oct_ledger.point_shift = 0;
    oct_ledger.now = oct_ledger.peak_time = 0;
    oct_ledger.clock = oct_os_milliseconds();
}

static const struct zone_label *label_for(const char *name, size_t most_labels)
{
    size_t length = strnlen(name, LONGEST_LABEL), number = 1;
    uint64_t hash = oct_hash_bytes(1, name, length);
    struct zone_label **link = &oct_ledger.labels;

    for (; *link; link = &(*link)->next, number++)
        if ((*link)->hash == hash)
            return *link;
    if (number > most_labels)
        return label_for("(other zones)", SIZE_MAX);
    if ((*link = oct_store_alloc(sizeof **link + length + 1))) {
        (*link)->number = number;
        (*link)->hash = hash;
        memcpy((*link)->name, name, length);
    }
    return *link;
}

struct site *oct_ledger_site(struct stack_trace *stack, const char *zone_name)
{
    struct site *site = stack->sites;

    if (site && strcmp(site->label->name, zone_name) == 0)
        return site;

    const struct zone_label *label = label_for(zone_name, MOST_LABELS);
    while (site && site->label != label)
        site = site->next_of_stack;
    if (!site && label && (site = oct_store_alloc(sizeof *site))) {
        *site = (struct site){.next = oct_ledger.sites,
                              .next_of_stack = stack->sites,
                              .stack = stack,
                              .label = label};
        oct_ledger.sites = stack->sites = site;
    }
    return site;
}

static void add_weight(struct weight *sum, struct weight weight)
{
    sum->bytes += weight.bytes;
    sum->blocks += weight.blocks;
}

static struct weight negated(struct weight weight)
{
    return (struct weight){-weight.bytes, -weight.blocks};
}

static void change_live(struct site *site, struct weight weight)
{
    site->at_peak = site_at_peak(site);
    site->total = site_total(site);
    site->peak_number = oct_ledger.peak_number;
    add_weight(&site->live, weight);
    oct_ledger.live_bytes += weight.bytes;
}

void oct_ledger_add(struct site *site, struct weight weight)
{
    time_change(weight);
    change_live(site, weight);
    add_weight(&site->total, weight);
    mark_point();
    if (oct_ledger.live_bytes > oct_ledger.peak_bytes) {
        oct_ledger.peak_bytes = oct_ledger.live_bytes;
        oct_ledger.peak_time = oct_ledger.now;
        oct_ledger.peak_number++;
    }
}

void oct_ledger_remove(struct site *site, struct weight weight)
{
    time_change(weight);
    change_live(site, negated(weight));
}

/* While the heap is at its peak, the peak follows the transfer. */
void oct_ledger_transfer(struct site *from, struct site *to, struct weight weight)
{
    change_live(from, negated(weight));
    add_weight(&from->total, negated(weight));
    change_live(to, weight);
    add_weight(&to->total, weight);
    oct_ledger.peak_number += oct_ledger.live_bytes == oct_ledger.peak_bytes;
}
