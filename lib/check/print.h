/* Printing reports and lists, as text or as JSON lines, one thread at a time. */
#ifndef OCT_CHECK_PRINT_H
#define OCT_CHECK_PRINT_H

#include "history.h"
#include "zone/zone.h"

#define ZONE_WORDS 64

/* The print lock, which covers all calls below, the suppressions and the symbols. It comes before
 * the heap's locks, and may nest. */
void oct_print_lock(void);
void oct_print_unlock(void);
bool oct_is_printing(void);

/* A record is one line of JSON, or lines of text that are written together. `headline` is the
 * text's first line, and `message` the part that JSON gives. */
void oct_print_open(const char *kind, const char *headline, const char *message);
void oct_print_close(void);

/* A line of text under a label; nothing in JSON. */
OCT_PRINTF(2, 3) void oct_print_line(const char *label, const char *format, ...);

/* A member of the JSON object; nothing in text. A NULL string is left out. */
void oct_print_string(const char *name, const char *string);
void oct_print_number(const char *name, size_t number);
void oct_print_pointer(const char *name, const void *address);

/* These print in both forms. `stack` may be NULL. */
void oct_print_process(void);
void oct_print_stack(const char *label, const struct stack_trace *stack);
/* Where a block was allocated, freed and touched. */
void oct_print_history(uint32_t history);

/* Words for a zone, which is locked or NULL. */
void oct_name_zone(char *words, size_t room, const oct_zone *zone);

static inline bool prints_json(void)
{
    return load_relaxed(oct_options.format) == FORMAT_JSON;
}

static inline const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

#endif
