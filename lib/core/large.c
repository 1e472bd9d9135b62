/* Resizing a large block in place. */
#include "large.h"

/* Whether a block can take a new capacity with its span as it is. A slight shrink keeps the spare
 * room, or a block that zigzags upward would move every time. */
static bool span_suits(const struct span *span, size_t capacity)
{
    size_t old = load_relaxed(span->capacity);

    if (capacity >= old)
        return capacity <= span->size;
    return capacity >= span->size / 3 && old - capacity <= max_size(old / 8, MIB);
}

bool oct_large_resize(struct span *span, size_t capacity, size_t grain, bool spare)
{
    struct pool *pool = span->pool;
    size_t size = round_up(capacity, grain);
    bool done = true;

    if (capacity != load_relaxed(span->capacity) && !(spare && span_suits(span, capacity))) {
        lock_acquire(&pool->lock);
        if (size > span->size) {
            size_t most =
                spare && size < LARGEST_REQUEST / 2 ? round_up(size + size / 4, grain) : size;

            done = oct_pool_extend(span, size, most,
                                   size >= DENSE_GROWTH &&
                                       is_step_up(load_relaxed(span->capacity), size));
        } else {
            oct_pool_shorten(span, size);
            resident_relax(pool);
        }
        lock_release(&pool->lock);
    }
    if (done)
        store_relaxed(span->capacity, capacity);
    return done;
}
