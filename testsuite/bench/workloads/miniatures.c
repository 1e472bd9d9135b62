/* Programs in miniature, which fill their blocks and do some work between the calls. */
#include "kernels.h"

#include <stdatomic.h>
#include <string.h>

static char *make_text(struct job *job, size_t *length)
{
    *length = random_size(job);
    return memcpy(heap_malloc(*length), filler, *length);
}

/* A value of a document, as a JSON parser would hold it: a text, or a list of named members. */
struct value {
    char *name, *text;
    size_t length;
    struct value **members;
    size_t count;
};

static struct value *parse_value(struct job *job, size_t *budget, unsigned depth)
{
    struct value *value = heap_calloc(1, sizeof *value);
    value->name = write_block(job, heap_malloc(3 + random_below(job, 14)), 3);
    --*budget;
    if (depth > 0 && (depth == 5 || random_below(job, 4) > 0)) {
        value->text = make_text(job, &value->length);
        return value;
    }
    for (size_t left = depth == 0 ? *budget : random_below(job, 9); left > 0 && *budget > 0;
         left--) {
        if ((value->count & (value->count - 1)) == 0)
            value->members = heap_realloc(value->members, (2 * value->count + 1) * sizeof(void *));
        value->members[value->count++] = parse_value(job, budget, depth + 1);
    }
    return value;
}

static char *print_value(const struct value *value, char *output, size_t *length)
{
    if (value->text != NULL) {
        output = heap_realloc(output, *length + value->length);
        memcpy(output + *length, value->text, value->length);
        *length += value->length;
    }
    for (size_t i = 0; i < value->count; i++)
        output = print_value(value->members[i], output, length);
    return output;
}

static void free_value(struct value *value)
{
    for (size_t i = 0; i < value->count; i++)
        free_value(value->members[i]);
    heap_free(value->members);
    heap_free(value->text);
    heap_free(value->name);
    heap_free(value);
}

/* Parses, prints and frees documents of `live` values. An operation is one value. */
size_t convert_documents(struct job job)
{
    size_t done = 0;
    for (; done < job.ops; done += job.live) {
        size_t budget = job.live, length = 0;
        struct value *document = parse_value(&job, &budget, 0);
        heap_free(print_value(document, NULL, &length));
        free_value(document);
    }
    return done;
}

struct item {
    struct item *newer, *older;
    size_t key, length;
    char *text;
};

static void unlink_item(const struct item *item)
{
    item->newer->older = item->older;
    item->older->newer = item->newer;
}

/* Serves skewed requests from a store of `live` items, which drops the one least recently used.
   An operation is one request. */
size_t serve_from_store(struct job job)
{
    size_t keys = 8 * job.live, held = 0;
    struct item **index = heap_calloc(keys, sizeof(struct item *));
    struct item ends = {.newer = &ends, .older = &ends};
    for (size_t op = 0; op < job.ops; op++) {
        size_t key = random_below(&job, 1 + random_below(&job, keys));
        struct item *item = index[key];
        if (item != NULL) {
            unlink_item(item);
        } else {
            item = index[key] = heap_malloc(sizeof *item);
            item->key = key;
            item->text = make_text(&job, &item->length);
            held++;
        }
        item->newer = &ends;
        item->older = ends.older;
        ends.older = item->older->newer = item;

        if (held > job.live) {
            struct item *oldest = ends.newer;
            unlink_item(oldest);
            index[oldest->key] = NULL;
            heap_free(oldest->text);
            heap_free(oldest);
            held--;
        }
    }
    return job.ops;
}

struct trader {
    struct job job;
    _Atomic(char *) *stalls;
};

static void *trade(void *argument)
{
    enum {
        SCRATCH = 6
    };
    const struct trader *trader = argument;
    struct job job = trader->job;
    for (size_t op = 0; op < job.ops / 2; op++) {
        char *texts[SCRATCH];
        size_t length;
        for (size_t i = 0; i < SCRATCH; i++)
            texts[i] = make_text(&job, &length);
        texts[0] = atomic_exchange(&trader->stalls[random_below(&job, job.live)], texts[0]);
        for (size_t i = 0; i < SCRATCH; i++)
            heap_free(texts[i]);
    }
    return NULL;
}

/* Two threads serve requests with scratch blocks of their own, and leave each result in a shared
   table, in place of an older one. An operation is one request. */
size_t trade_results(struct job job)
{
    struct trader first = {job, heap_calloc(job.live, sizeof *first.stalls)};
    struct trader second = first;
    second.job.random++;
    run_pair(trade, &first, &second);
    return job.ops;
}
