/* Reports of errors. An error that is found with locks held is deferred, and reported by the same
 * thread once it holds none. */
#ifndef OCT_CHECK_ERROR_H
#define OCT_CHECK_ERROR_H

#include "checked.h"
#include "os/code.h"
#include "view.h"

#define CAUGHT_DEPTH 16 /* the least frames of the call that a report is made in */

extern INTERNAL OCT_THREAD_LOCAL struct deferred *oct_deferred_error_lists;
#define oct_deferred_errors OCT_OWN(oct_deferred_error_lists)

/* The report will read: CALL `deed` offset N of a block of N bytes`remark`. */
__attribute__((cold)) void oct_error_defer(enum oct_error error, const struct view *view,
                                           const void *address, const char *deed,
                                           const char *remark);

static inline void defer_bad_write(enum oct_error error, const struct view *view,
                                   const void *address, const char *remark)
{
    oct_error_defer(error, view, address, "found a write at", remark);
}

/* Prints the deferred errors and returns their number. If `fatal`, they are subject to the error
 * handler, the suppressions and on_error. */
__attribute__((cold)) int oct_errors_report(struct call call, bool fatal);

static inline void report_deferred_errors(struct call call)
{
    if (UNLIKELY(oct_deferred_errors))
        oct_errors_report(call, true);
}

/* Reports the use of a destroyed zone, whose end has the given history. */
__attribute__((cold)) void oct_error_dead_zone(const oct_zone *zone, uint32_t history,
                                               struct call call);

/* These two are for a fault's handler; see oct_stack_interrupted. They take no lock of the
 * heap's, and nothing suppresses them. The second says nothing unless it can tell the cause. */
void oct_error_touched(enum oct_error error, const struct view *view, const void *address,
                       const void *context);
void oct_error_crashed(const struct fault *fault, const void *context);

/* Prints what is known of an address, and returns whether it is in or beside a block. */
bool oct_print_address(const void *address);

#endif
