/* Proof of whose malloc ran, for programs that may be linked without Octavo and preloaded. */
#ifndef OURS_H
#define OURS_H

#include "test.h"

#include <octavo.h>

#pragma weak oct_block_at

static inline bool is_ours(const void *address)
{
    struct oct_block block;
    return oct_block_at && oct_block_at(address, &block);
}

#endif
