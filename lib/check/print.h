/* The parts that all reports and lists share: one printer at a time, call stacks, and names. */
#ifndef OCT_CHECK_PRINT_H
#define OCT_CHECK_PRINT_H

#include "zone/zone.h"

#define ZONE_WORDS 64

/* The lines between these two stay together. They may nest. */
void oct_print_begin(void);
void oct_print_end(void);

/* Where a block was allocated, freed and touched. */
void oct_print_history(uint32_t history);

/* The call stack from `caller` up, or with none from the instruction that a signal interrupted. */
void oct_print_caught(const void *caller);

/* Words for a zone, which is locked or NULL. */
void oct_name_zone(char *words, size_t room, const oct_zone *zone);

static inline const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

#endif
