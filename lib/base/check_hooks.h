/* What the engine tells the checking layer. It may hold locks, so an error that these find is only
 * deferred, and reported when the public call ends. */
#ifndef OCT_CHECK_HOOKS_H
#define OCT_CHECK_HOOKS_H

#include "check_fields.h"

struct cache;
struct span;

void oct_checked_options_changed(void);

/* A new segment of an arena, not yet published. Returns false if there is no memory. */
bool oct_checked_segment_opens(struct span *segment);
void oct_checked_span_ends(struct span *span);
/* Compaction has moved a block within a contiguous zone. */
void oct_checked_block_moved(struct span *range, char *from, char *to);

/* All the zone's own blocks are about to go. */
void oct_checked_zone_clears(oct_zone *zone);
void oct_checked_zone_merged(oct_zone *zone, oct_zone *heir);
/* Keeps a dead zone's record from reuse for a time. Returns one to free instead, or NULL. */
oct_zone *oct_checked_zone_buried(oct_zone *zone);

/* These end the quarantine of this thread's blocks, and of a locked zone's. */
void oct_checked_drain_thread(void);
void oct_checked_drain_zone(oct_zone *zone);
/* The same for a thread that is exiting. Blocks with guard pages stay in quarantine. */
void oct_checked_cache_closes(void);

/* What a thread has in quarantine: adds its slots to `slots`, by class, and returns its padded
 * blocks. */
const struct quarantine *oct_checked_spy(struct cache *cache, size_t *slots);

/* Hold no lock for these. */
void oct_checked_thread_exits(void);
void oct_checked_process_starts(void);
void oct_checked_process_exits(void);
/* Reports an error with what is known of the address and the call stack, and obeys on_error. */
void oct_checked_report(enum oct_error error, const void *address, const char *words);

/* Writes a line of oct_say's as a record of JSON. */
void oct_checked_say_as_json(const char *line);

#endif
