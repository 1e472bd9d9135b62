/* Catching faults through the error handler, so that one case can commit thousands. */
#ifndef FAULTS_H
#define FAULTS_H

#include "test.h"

#include <octavo.h>
#include <string.h>
#include <unistd.h>

static struct {
    int count;
    enum oct_error error;
    const void *address;
} caught;

static inline int catch_fault(enum oct_error error, const void *address)
{
    caught.count++;
    caught.error = error;
    caught.address = address;
    return 1;
}

static inline void catch_faults(void)
{
    oct_set_error_handler(catch_fault);
}

#define CHECK_NO_FAULT() CHECK_EQUAL(caught.count, 0)

/* Exactly this one fault has been caught since the last check. */
#define CHECK_FAULT(kind, where)                                                                   \
    (CHECK_EQUAL(caught.count--, 1), CHECK_EQUAL(caught.error, kind),                              \
     CHECK(caught.address == (where)))

#endif
