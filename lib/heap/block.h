/* Any block of any zone: what the public calls fall back on when their fast path fails, and what
 * the checking layer stands on. These calls lock for themselves and report nothing. Those that
 * allocate set errno to ENOMEM when they fail.
 *
 * Where a call takes an address and a zone, the zone matters only if it is in a buffer. */
#ifndef OCT_BLOCK_H
#define OCT_BLOCK_H

#include "zone/interface.h"

/* Sets errno to ENOMEM and returns NULL. */
void *oct_no_memory(void);

/* `zone` is live, or NULL. The request's size may be any. */
void *oct_block_alloc(oct_zone *zone, const struct request *request);

/* One try for a plain large block. From the offset `dirty_bytes` on, it is zeros. */
char *oct_block_take_large(const struct request *request, bool only_dirty, size_t *dirty_bytes);

/* As the public calls. `neighbour` may be NULL, or no block's. */
void *oct_block_alloc_near(oct_zone *zone, const void *neighbour, size_t size);
void *oct_block_alloc_group(oct_zone *zone, const struct group *group);

/* Describes what lies at `address` in a locked span of any kind. A block in a magazine or a
 * depot counts as live. */
enum finding oct_block_locate(struct span *span, const void *address, struct block *block);

/* Locks what covers `address` and describes it. Pass the lock, which may be NULL, to lock_switch.
 */
struct lock *oct_block_lock(oct_zone *zone, const void *address, struct block *block,
                            enum finding *finding);

/* The same, with the lock released. A block in a magazine or a depot counts as live. */
enum finding oct_block_find(oct_zone *zone, const void *address, struct block *block);

/* Describes the live block that holds `address`, or returns false. Slower, for a block in this
 * thread's magazine or in a depot does not count. */
bool oct_block_look_up(oct_zone *zone, const void *address, struct oct_block *result);

/* Frees the block that starts at `address` and returns FOUND_LIVE, or changes nothing. */
enum finding oct_block_free(oct_zone *zone, void *address);

/* Resizes a live block in place, or fails. With `spare` it may keep or take room to grow. */
bool oct_block_resize(const struct block *block, size_t size, bool spare);

/* Moves a live block to a new one of `size` bytes in `zone`, with its family and tag. With no
 * `zone` it stays in its own. */
void *oct_block_move(const struct block *block, oct_zone *zone, size_t size);

/* In place if that suits; else to `zone`. */
void *oct_block_realloc(const struct block *block, oct_zone *zone, size_t size);

#endif
