/* Patterns of use that suit several interfaces. Each is inlined around a constant `struct calls`,
   which leaves direct calls. An operation is one allocation and its free, or one step of growth. */
#ifndef BENCH_PATTERNS_H
#define BENCH_PATTERNS_H

#include "harness.h"
#include "heap.h"

#define PATTERN static inline __attribute__((always_inline))

struct calls {
    void *(*make)(size_t size);
    void (*drop)(void *block);
    void *(*extend)(void *block, size_t size, size_t step);
    void *(*contents)(void *block); /* NULL if a block is its own contents */
};

enum order {
    SAME_ORDER,
    REVERSE_ORDER,
    RANDOM_ORDER
};

PATTERN void *contents_of(struct calls calls, void *block)
{
    return calls.contents != NULL ? calls.contents(block) : block;
}

PATTERN void *make_block(struct job *job, struct calls calls)
{
    size_t size = random_size(job);
    void *block = calls.make(size);
    write_block(job, contents_of(calls, block), size);
    return block;
}

PATTERN void drop_block(const struct job *job, struct calls calls, void *block)
{
    read_block(job, contents_of(calls, block));
    calls.drop(block);
}

PATTERN void **make_blocks(struct job *job, struct calls calls)
{
    void **blocks = heap_calloc(job->live, sizeof *blocks);
    for (size_t i = 0; i < job->live; i++)
        blocks[i] = make_block(job, calls);
    return blocks;
}

/* Replaces `ops` blocks, each chosen at random. */
PATTERN size_t replace_blocks(struct job *job, struct calls calls, void **blocks)
{
    for (size_t op = 0; op < job->ops; op++) {
        void **slot = &blocks[random_below(job, job->live)];
        drop_block(job, calls, *slot);
        *slot = make_block(job, calls);
    }
    return job->ops;
}

/* Random replacement in a heap of steady size. */
PATTERN size_t churn(struct job job, struct calls calls)
{
    void **blocks = make_blocks(&job, calls);
    start_clock();
    return replace_blocks(&job, calls, blocks);
}

/* Allocates `live` blocks, frees them all, and starts again. */
PATTERN size_t batch(struct job job, struct calls calls, enum order order)
{
    void **blocks = heap_calloc(job.live, sizeof *blocks);
    uint32_t *turns = heap_calloc(job.live, sizeof *turns);
    for (size_t i = 0; i < job.live; i++) {
        size_t place = order == RANDOM_ORDER ? random_below(&job, i + 1) : i;
        turns[i] = turns[place];
        turns[place] = (uint32_t)(order == REVERSE_ORDER ? job.live - 1 - i : i);
    }

    start_clock();
    size_t done = 0;
    for (; done < job.ops; done += job.live) {
        for (size_t i = 0; i < job.live; i++)
            blocks[i] = make_block(&job, calls);
        for (size_t i = 0; i < job.live; i++)
            drop_block(&job, calls, blocks[turns[i]]);
    }
    return done;
}

/* Lengthens `live` blocks side by side, by random steps, and writes to each new part. A block
   that reaches `limit` is freed and begun anew. */
PATTERN size_t grow(struct job job, struct calls calls)
{
    struct growing {
        void *block;
        size_t size;
    } *buffers = heap_calloc(job.live, sizeof *buffers);

    size_t done = 0;
    for (; done < job.ops; done += job.live) {
        for (struct growing *buffer = buffers; buffer < buffers + job.live; buffer++) {
            size_t size = buffer->size;
            size_t step = random_size(&job);
            void *block = size == 0 ? calls.make(step) : calls.extend(buffer->block, size, step);
            write_block(&job, (char *)contents_of(calls, block) + size, step);
            *buffer = (struct growing){block, size + step};
            if (buffer->size >= job.limit) {
                calls.drop(block);
                buffer->size = 0;
            }
        }
    }
    return done;
}

#endif
