/* Going over all the blocks of the heap or of a zone: to check them, to list them, or to walk. With
 * no zone, each call takes the whole heap. */
#ifndef OCT_CHECK_SURVEY_H
#define OCT_CHECK_SURVEY_H

#include "view.h"

/* An array that grows, in a mapping of its own. All zeros is an empty one. */
struct scratch {
    void *items;
    size_t count, mapped;
    bool failed; /* there was no memory for an item */
};

/* A new item at the end, or NULL. */
void *oct_scratch_add(struct scratch *scratch, size_t item_size);
void oct_scratch_end(struct scratch *scratch);

/* A live block, as it was. */
struct sighting {
    struct oct_block block;
    size_t serial;
    uint32_t history;
    bool wanted;
};

/* Visits live and freed blocks, with the locks held. */
void oct_survey_each(oct_zone *zone, view_visitor *visit, void *context);

/* A visitor that adds a live block to the scratch of sightings that is its context. */
void oct_survey_sight(struct view *view, void *context);

/* Notes all damage to guards and poison. With `mend` it is not found again. */
void oct_survey_examine(oct_zone *zone, bool mend);

/* Prints the wanted sightings by call site, under "octavo: TITLE: N blocks...", and returns their
 * number. Ends the scratch. If there are none, it is silent when `quiet`. */
size_t oct_survey_print(struct scratch *sightings, const char *title, bool quiet);

#endif
