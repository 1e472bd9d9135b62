/* The shadow model: what the heap must look like, kept beside the real one. It fills each block
 * with a pattern of its own, and ends the run at the first difference. The executor calls it after
 * each call to the allocator, when the block's fields are up to date. */
#ifndef MODEL_H
#define MODEL_H

#include "api.h"

void model_start(void);

/* Before a block is used, and before it is given up. */
void model_inspect(struct block *block, size_t offset, size_t length);
void model_forget(struct block *block);

void model_allocated(struct block *block, const struct request *request, enum result result);
void model_grouped(struct block *const *blocks, size_t count);
void model_resized(struct block *block, size_t wanted, enum result result);
void model_changed_handle(struct block *block, enum opcode opcode, enum result result);
void model_merged(const struct zone *zone);
void model_tidied(const void *home, enum opcode opcode);

/* After any other call on a block or zone. */
void model_called(const struct named *subject, enum result result, bool may_run_out);

/* Once every block and zone is gone: Octavo must be sound, and hold nothing. */
void model_audit(void);

#endif
