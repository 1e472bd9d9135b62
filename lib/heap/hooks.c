/* What the zones do for the core. */
#include "base/hooks.h"

#include "zone/lineage.h"

const struct hooks oct_hooks = {.arena_opens = oct_lineage_open_home,
                                .each_biased_lock = oct_lineage_each_lock};
