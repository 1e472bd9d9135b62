/* All that the heap layer knows of zones, apart from is_default_zone and public_zone. A call locks
 * for itself unless it says otherwise, and none sets errno. */
#ifndef OCT_INTERFACE_H
#define OCT_INTERFACE_H

#include "tree.h"

/* ---- Allocating. Each returns NULL if there is no room. ---- */

/* `zone` is not the default one. The first `*dirty_bytes` of the block may be other than zero. */
char *oct_zones_alloc(oct_zone *zone, const struct request *request, size_t *dirty_bytes);

/* Allocates in the zone that holds a live block now, which a merge may have changed since the block
 * was found. If it fails, it says why. */
enum refusal {
    REFUSED_NO_MEMORY,
    REFUSED_ZONE_FULL,
    REFUSED_DEFAULT_ZONE
};
char *oct_zones_alloc_with(const struct block *block, const struct request *request,
                           enum refusal *refusal);

/* On the page of a zone's block, which the caller has locked. */
char *oct_zones_alloc_beside(const struct block *neighbour, const struct request *request);

/* Placed blocks, of the default zone too. */
char *oct_zones_alloc_cluster(oct_zone *zone, const struct request *request);
char *oct_zones_alloc_group(oct_zone *zone, const struct group *group);

/* Whether it is the zone's own bounds that refuse `size` bytes, so that no trim would help. */
bool oct_zones_is_full(oct_zone *zone, size_t size);

/* Whether the zone lies in the caller's memory, which the map does not know and nothing may purge.
 */
bool oct_zones_in_buffer(const oct_zone *zone);

/* The part of a segment that lies on the same page as `address`. */
struct window oct_zones_page_of(const void *address);

/* ---- Blocks. The caller holds the lock that it found the block under. ---- */

/* If the zone's buffer or range holds `address`, describes it and returns the zone's lock, taken.
 */
struct lock *oct_zones_lock_buffer(oct_zone *zone, const void *address, struct block *block,
                                   enum finding *finding);

/* Describes what lies at `address` in a span whose `zone` is set. */
enum finding oct_zones_locate(struct span *span, const void *address, struct block *block);

void oct_zones_free(const struct block *block);

/* Resizes in place, or fails. With `spare`, the block may keep or take room to grow. */
bool oct_zones_resize(const struct block *block, size_t size, bool spare);

/* Whether a resize would give back what is cut off the block. Needs no lock. */
bool oct_zones_shrinks_in_place(const struct block *block);

/* These visit live blocks: a zone's own, and all that start in a span whose `zone` is set. */
void oct_zones_each_block(oct_zone *zone, block_visitor *visit, void *context);
void oct_zones_each_in_span(struct span *span, block_visitor *visit, void *context);

/* The public description of any block, of the default zone too. */
struct oct_block oct_block_describe(const struct block *block);

/* ---- All zones at once. The caller has frozen the heap. ---- */

void oct_zones_each_lock(lock_action *action, void *context);

/* Returns all the free memory that zones can part with to the arenas, or to the system. */
void oct_zones_trim(void);

/* Adds the zones' shares of live_bytes, live_blocks, large_blocks, large_bytes, idle_bytes and
 * zones to `stats`, and what they hold of the default zone to `default_zone`. */
void oct_zones_add_totals(struct oct_stats *stats, struct oct_zone_stats *default_zone);

/* Prints each fault, and returns their number. */
int oct_zones_verify_all(void);

/* ---- One zone, not the default one ---- */

/* The usable size of a block of `size` bytes, which is at most LARGEST_REQUEST. */
size_t oct_zones_good_size(oct_zone *zone, size_t size);

/* What a mapped range holds in the fast build; SIZE_MAX for any other zone. */
size_t oct_zones_capacity(const oct_zone *zone);

void oct_zones_get_stats(oct_zone *zone, struct oct_zone_stats *stats);
int oct_zones_verify(oct_zone *zone);

/* Take and release all the zone's locks. */
void oct_zones_lock(oct_zone *zone);
void oct_zones_unlock(oct_zone *zone);

/* ---- Snapshots ---- */

/* Notes the live blocks of a zone that the caller has locked. With the heap frozen, `zone` may be
 * the default one, for what the zone layer holds of it, or NULL for all zones. Returns the bytes
 * that the rows take; with no `rows` it only measures. */
size_t oct_zones_snapshot(oct_zone *zone, void *rows);

/* Needs no lock. Stops when `visit` returns nonzero, and returns that. */
int oct_zones_visit_snapshot(const void *rows, size_t size, oct_visitor *visit, void *context);

#endif
