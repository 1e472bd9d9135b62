/* Telling where a wild pointer came from: poison or junk that was read as a pointer, or a good
 * pointer that lost its upper half. Nothing here takes a lock. */
#ifndef OCT_CHECK_WILD_H
#define OCT_CHECK_WILD_H

#include "os/code.h"
#include "view.h"

struct explanation {
    const char *kind;
    char words[240];    /* such as "a pointer that was read from ..." */
    struct view source; /* STATE_UNUSED if no block was found */
};

/* These return false if they cannot tell. */
bool oct_wild_explain_argument(const void *address, struct explanation *result);
bool oct_wild_explain_fault(const struct fault *fault, struct explanation *result);

#endif
