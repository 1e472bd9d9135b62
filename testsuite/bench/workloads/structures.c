/* Workloads that link their blocks and read them back, so that placement counts. */
#include "kernels.h"

struct node {
    struct node *left, *right;
};

static struct node *make_tree(struct job *job, size_t nodes)
{
    if (nodes == 0)
        return NULL;
    size_t size = sizeof(struct node) + random_size(job);
    struct node *node = write_block(job, heap_malloc(size), size);
    node->left = make_tree(job, nodes / 2);
    node->right = make_tree(job, (nodes - 1) / 2);
    return node;
}

static size_t count_nodes(const struct node *node)
{
    return node == NULL ? 0 : 1 + count_nodes(node->left) + count_nodes(node->right);
}

static void free_tree(struct node *node)
{
    if (node == NULL)
        return;
    free_tree(node->left);
    free_tree(node->right);
    heap_free(node);
}

/* Builds, walks and frees binary trees of `live` nodes, whose payloads have the job's sizes. */
size_t build_trees(struct job job)
{
    size_t done = 0;
    while (done < job.ops) {
        struct node *tree = make_tree(&job, job.live);
        done += count_nodes(tree);
        free_tree(tree);
    }
    return done;
}

/* An interpreter's value: a header, and a string or table that it may own. */
struct object {
    struct object *next;
    size_t length;
    char *body;
};

static struct object *make_object(struct job *job, struct object *next)
{
    struct object *object = heap_malloc(sizeof *object + 8 * random_below(job, 6));
    *object = (struct object){.next = next};
    return object;
}

static void free_objects(struct object *object)
{
    while (object != NULL) {
        struct object *next = object->next;
        if (object->body != NULL)
            heap_free(object->body);
        heap_free(object);
        object = next;
    }
}

static void give_body(struct job *job, struct object *object, void *(*make)(size_t), size_t length)
{
    object->length = length;
    object->body = write_block(job, make(length), length);
}

static void *make_table(size_t size)
{
    return heap_calloc(size, 1);
}

static void append_to(struct job *job, struct object *object)
{
    size_t step = 1 + random_below(job, 48);
    object->body = heap_realloc(object->body, object->length + step);
    write_block(job, object->body + object->length, step);
    object->length += step;
}

/* Makes the values of one statement: mostly numbers, short strings and tuples, now and then a
   string built piece by piece or a hash table, and rarely a file's contents. */
static struct object *evaluate(struct job *job)
{
    struct object *value = make_object(job, NULL);
    size_t percent = random_below(job, 100);
    if (percent < 40) {
        give_body(job, value, heap_malloc, random_size(job));
    } else if (percent < 60) {
        for (size_t members = 1 + percent % 4; members > 0; members--)
            value = make_object(job, value);
    } else if (percent < 66) {
        for (size_t pieces = 2 + random_below(job, 16); pieces > 0; pieces--)
            append_to(job, value);
    } else if (percent < 70) {
        give_body(job, value, make_table, (size_t)64 << random_below(job, 6));
    } else if (percent == 70 && random_below(job, 16) == 0) {
        give_body(job, value, heap_malloc, 8192 + random_below(job, 120000));
    }
    return value;
}

/* Most values die when their call returns; one in eight replaces one of `live` variables.
   An operation is one statement. */
size_t interpret(struct job job)
{
    enum {
        FRAME = 8
    };
    struct object **variables = heap_calloc(job.live, sizeof(struct object *));
    size_t done = 0;
    for (; done < job.ops; done += FRAME) {
        struct object *locals[FRAME];
        for (size_t i = 0; i < FRAME; i++)
            locals[i] = evaluate(&job);

        struct object **variable = &variables[random_below(&job, job.live)];
        free_objects(*variable);
        *variable = locals[0];
        for (size_t i = FRAME - 1; i > 0; i--)
            free_objects(locals[i]);
    }
    return done;
}

/* Ages the heap through eras that each favour other sizes and leave scattered survivors, then
   times the building of trees in the holes. */
size_t use_aged_heap(struct job job)
{
    enum {
        ERAS = 8,
        SURVIVE_ONE_IN = 8,
        TREE_NODES = 20000
    };
    void **blocks = heap_calloc(job.live, sizeof *blocks);
    for (size_t era = 0; era < ERAS; era++) {
        for (size_t i = 0; i < job.live; i++) {
            size_t size = random_size(&job) << era % 4;
            if (blocks[i] == NULL)
                blocks[i] = write_block(&job, heap_malloc(size), size);
        }
        for (size_t i = 0; i < job.live; i++) {
            size_t victim = random_below(&job, job.live);
            if (victim % SURVIVE_ONE_IN != era % SURVIVE_ONE_IN) {
                heap_free(blocks[victim]);
                blocks[victim] = NULL;
            }
        }
    }

    start_clock();
    struct node *recent[SURVIVE_ONE_IN] = {NULL};
    size_t done = 0;
    while (done < job.ops) {
        struct node **tree = &recent[random_below(&job, SURVIVE_ONE_IN)];
        free_tree(*tree);
        *tree = make_tree(&job, TREE_NODES);
        done += count_nodes(*tree);
    }
    return done;
}

/* Follows a ring through the heads of `live` blocks, and allocates nothing meanwhile. Blocks that
   are aligned alike compete for the same cache sets. An operation is one link. */
size_t walk_blocks(struct job job)
{
    void **blocks = make_blocks(&job, MALLOC_CALLS);
    for (size_t i = 0; i < job.live; i++)
        *(void **)blocks[i] = blocks[(i + 1) % job.live];

    start_clock();
    void *link = blocks[0];
    for (size_t op = 0; op < job.ops; op++)
        link = *(void *volatile *)link;
    return job.ops;
}
