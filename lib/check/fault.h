/* Reports. A fault is first noted, which may be done with locks held, and then reported by the same
 * thread once it holds none. */
#ifndef OCT_CHECK_FAULT_H
#define OCT_CHECK_FAULT_H

#include "checked.h"
#include "view.h"

extern INTERNAL _Thread_local struct fault *oct_noted_faults;

/* The report will read: CALL `deed` offset N of a block of N bytes`remark`. */
__attribute__((cold)) void oct_fault_note(enum oct_error error, const struct view *view,
                                          const void *address, const char *deed,
                                          const char *remark);

static inline void note_write(enum oct_error error, const struct view *view, const void *address,
                              const char *remark)
{
    oct_fault_note(error, view, address, "found a write at", remark);
}

/* Prints the noted faults and returns their number. If `fatal`, on_error says what follows. */
__attribute__((cold)) int oct_fault_report(struct call call, bool fatal);

static inline void report_noted_faults(struct call call)
{
    if (UNLIKELY(oct_noted_faults))
        oct_fault_report(call, true);
}

/* Reports the use of a destroyed zone, whose end has the given history. */
__attribute__((cold)) void oct_fault_dead_zone(const oct_zone *zone, uint32_t history,
                                               struct call call);

/* Prints what is known of an address, and returns whether it is in or beside a block. */
bool oct_print_address(const void *address);

#endif
