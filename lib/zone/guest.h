/* A zone that has no span yet may borrow holes from its parent in the zone tree, whose lock it then
 * shares. Each borrowed stretch is a guest of the extent that it lies in. It stays the borrower's
 * until that ends, and whatever in it has no live block is a gap, which only the borrower can use.
 *
 * A child borrows its first 8K. Any borrower goes on while the parent has a surplus of holes; that
 * is how the room in merged zones is used again. The caller holds the lock. */
#ifndef OCT_GUEST_H
#define OCT_GUEST_H

#include "extent.h"

#define LARGEST_GUEST (4 * KIB)

/* The zone that a granule of an extent belongs to. */
oct_zone *oct_guest_owner(const void *address);

static inline bool is_borrowed(const oct_zone *zone, const void *address)
{
    return zone->guests && span_at(address)->zone != zone;
}

/* Takes a gap or a new guest, or returns no window. The bump region is closed. */
struct window oct_guest_take(oct_zone *zone, const struct fit *fit);

/* Takes `size` bytes within a window of one of the parent's extents. Unless `may_borrow`, they are
 * in the same guest as the granule below the window. The bump region does not reach into it. */
char *oct_guest_take_in(oct_zone *zone, struct window within, size_t size, bool may_borrow);

void oct_guest_each(oct_zone *zone, window_visitor *visit, void *context);

/* Returns all guests to the parent: as holes, or with their live blocks. Nothing is cached. */
void oct_guest_return_all(oct_zone *zone, bool with_blocks);

#endif
