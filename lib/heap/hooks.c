/* What the zones do for the core. */
#include "base/hooks.h"

#include "zone/tree.h"

const struct hooks oct_hooks = {.arena_opens = oct_tree_open_home,
                                .each_biased_lock = oct_tree_each_lock};
