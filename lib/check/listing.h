/* Lists of live blocks, grouped by call site. */
#ifndef OCT_CHECK_LISTING_H
#define OCT_CHECK_LISTING_H

#include "scratch.h"
#include "view.h"

/* A live block, as it was. */
struct listed_block {
    struct oct_block block;
    size_t serial;
    uint32_t history;
    bool wanted;
};

/* A visitor that adds a live block to its context, a scratch of listed_block. */
void oct_listing_add(struct view *view, void *context);

/* Prints the wanted blocks by call stack, under "octavo: TITLE: N blocks...", and returns their
 * number. Ends the scratch. `kind` is for JSON; of the kind "leak", an empty list is not printed.
 */
size_t oct_listing_print(struct scratch *listing, const char *kind, const char *title);

#endif
