/* Grouping, sorting and printing lists of blocks. */
#include "listing.h"

#include "os/report.h"
#include "print.h"
#include "sort.h"
#include "suppress.h"

#include <stdio.h>
#include <string.h>

void oct_listing_add(struct view *view, void *context)
{
    struct listed_block *listed_block =
        view->state == STATE_LIVE ? oct_scratch_add(context, sizeof *listed_block) : NULL;

    if (listed_block)
        *listed_block =
            (struct listed_block){oct_view_describe(view), view_serial(view), view->history, true};
}

/* Blocks with one history. */
struct site {
    uint32_t history;
    size_t blocks, bytes;
    struct listed_block first;
};

static bool by_history_and_age(const void *a, const void *b)
{
    const struct listed_block *one = a, *other = b;

    return one->history != other->history ? one->history < other->history
                                          : one->serial < other->serial;
}

static bool by_size_and_age(const void *a, const void *b)
{
    const struct site *one = a, *other = b;

    return one->bytes != other->bytes ? one->bytes > other->bytes
                                      : one->first.serial < other->first.serial;
}

/* Returns the totals. */
static struct site group_by_site(struct scratch *listing, struct scratch *sites)
{
    struct listed_block *all = listing->items;
    struct site *site = NULL, total = {0};

    for (size_t i = 0; i < listing->count; i++)
        if (all[i].wanted)
            all[total.blocks++] = all[i];
    oct_sort(all, total.blocks, sizeof *all, by_history_and_age);
    for (size_t i = 0; i < total.blocks; i++) {
        if ((!site || site->history != all[i].history) &&
            (site = oct_scratch_add(sites, sizeof *site)))
            *site = (struct site){.history = all[i].history, .first = all[i]};
        if (site) {
            site->blocks++;
            site->bytes += all[i].block.size;
        }
        total.bytes += all[i].block.size;
    }
    oct_sort(sites->items, sites->count, sizeof *site, by_size_and_age);
    return total;
}

static void print_site(const struct site *site, const char *kind)
{
    const char *tag = (const char *)oct_history_word(site->history, EVENT_TAGGED);
    char line[240];

    snprintf(line, sizeof line, "%zu byte%s in %zu block%s%s%.100s%s, %s serial %zu at %p",
             site->bytes, plural(site->bytes), site->blocks, plural(site->blocks),
             tag ? " tagged \"" : "", tag ? tag : "", tag ? "\"" : "",
             site->blocks > 1 ? "the first with" : "with", site->first.serial,
             site->first.block.start);
    oct_print_open(kind, line, line);
    oct_print_pointer("block", site->first.block.start);
    oct_print_number("bytes", site->bytes);
    oct_print_number("blocks", site->blocks);
    oct_print_number("serial", site->first.serial);
    oct_print_string("tag", tag);
    oct_print_history(site->history);
    if (strcmp(kind, "leak") == 0)
        oct_print_suppression(kind, history_stack(site->history, EVENT_ALLOCATED));
    oct_print_close();
}

size_t oct_listing_print(struct scratch *listing, const char *kind, const char *title)
{
    struct scratch sites = {0};
    struct site total = group_by_site(listing, &sites);
    bool is_report = strcmp(kind, "leak") == 0;
    char line[200];

    oct_print_lock();
    if (!prints_json() && (total.blocks > 0 || !is_report)) {
        snprintf(line, sizeof line, "octavo: %s: %zu block%s of %zu byte%s", title, total.blocks,
                 plural(total.blocks), total.bytes, plural(total.bytes));
        oct_print_open(kind, line, line);
        if (is_report)
            oct_print_process();
        oct_print_close();
    }
    for (size_t i = 0; i < sites.count; i++)
        print_site((struct site *)sites.items + i, kind);
    if (listing->failed || sites.failed)
        oct_say("octavo: there was no memory to list all blocks");
    oct_print_unlock();
    oct_scratch_end(&sites);
    oct_scratch_end(listing);
    return total.blocks;
}
