/* Resizing a large block in place. */
#include "large.h"

bool oct_large_resize(struct span *span, size_t capacity, size_t grain, bool spare)
{
    struct pool *pool = span->pool;
    size_t size = round_up(capacity, grain);
    bool done = true;

    if (capacity != PEEK(span->capacity) && !(spare && span_suits(span, capacity))) {
        lock_acquire(&pool->lock);
        if (size > span->size) {
            size_t most =
                spare && size < LARGEST_REQUEST / 2 ? round_up(size + size / 4, grain) : size;

            done = oct_pool_extend(span, size, most, size >= DENSE_GROWTH);
        } else {
            oct_pool_shorten(span, size);
            resident_relax(pool);
        }
        lock_release(&pool->lock);
    }
    if (done)
        POKE(span->capacity, capacity);
    return done;
}
