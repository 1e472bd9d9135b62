/* All that the core asks of the zones above it. The checking build adds check_hooks.h. */
#ifndef OCT_HOOKS_H
#define OCT_HOOKS_H

#include "base.h"

struct lock;

/* Something to do to each of a layer's locks, in their order. */
typedef void lock_action(struct lock *lock, void *context);

struct hooks {
    /* Comes before the first use of any arena but the first. */
    void (*arena_opens)(unsigned arena);
    /* Visits the locks that can be biased to a thread. */
    void (*each_biased_lock)(lock_action *action, void *context);
};

extern INTERNAL const struct hooks oct_hooks;

#endif
