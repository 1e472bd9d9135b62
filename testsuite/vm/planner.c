/* See planner.h. A line's ranges are drawn in a fixed order, which stored scripts rely on. */
#include "planner.h"

#include "executor.h"
#include "meter.h"
#include "values.h"

enum {
    SMALLEST_BUFFER = 4096
};

static struct table blocks, zones;

/* ---- Names ---- */

static void *find(const struct table *table, const struct reference *reference, struct named *key)
{
    key_of(reference, key);
    return name_find(table, key);
}

static struct zone *existing_zone(const struct reference *reference)
{
    struct named key;
    if (!reference->word.text[0])
        return NULL;
    struct zone *zone = find(&zones, reference, &key);
    if (!zone)
        MISTAKE("there is no zone named %s", NAME_OF(&key));
    return zone;
}

static void end_block(struct block *block, enum opcode opcode)
{
    table_remove(&blocks, &block->named.entry);
    if (block->zone)
        ring_remove(&block->siblings);
    executor_add(opcode, block);
}

/* Frees the block that has this name, if any. */
static void vacate_name(const struct named *key)
{
    struct block *holder = name_find(&blocks, key);
    if (holder)
        end_block(holder, OP_FREE);
}

static struct block *new_block(const struct named *key, struct zone *zone)
{
    vacate_name(key);
    struct block *block = pool_take(&block_pool);
    block->named.name = key->name;
    block->zone = zone;
    block->is_handle = false;
    block->home = NULL;
    table_add(&blocks, &block->named.entry, key->entry.hash);
    if (zone)
        ring_add(&zone->blocks, &block->siblings);
    return block;
}

/* A trace may name blocks that its process inherited. They stand as if refused. */
static struct block *existing_block(const struct reference *reference)
{
    struct named key;
    struct block *block = find(&blocks, reference, &key);
    if (!block && !meter.is_trace)
        MISTAKE("there is no block named %s: it was never allocated, or is gone", NAME_OF(&key));
    return block ? block : new_block(&key, NULL);
}

/* ---- Blocks ---- */

static void plan_creation(const struct instruction *instruction)
{
    struct named key;
    key_of(&instruction->names[0], &key);
    size_t size = size_of_value(&instruction->values[0]);
    size_t alignment = instruction->value_count > 1 ? size_of_value(&instruction->values[1]) : 1;
    if (alignment == 0 || (alignment & (alignment - 1)) != 0)
        MISTAKE("the alignment %zu is not a power of two", alignment);
    struct block *neighbour =
        instruction->name_count > 1 ? existing_block(&instruction->names[1]) : NULL;
    struct zone *zone = existing_zone(&instruction->zone);
    if (neighbour && zone)
        MISTAKE("a block goes in its neighbour's zone; give a neighbour or a zone, not both");
    if (neighbour) {
        zone = neighbour->zone;
        if (is_same_name(&neighbour->named, &key))
            neighbour = NULL; /* it is about to be freed */
    }

    struct block *block = new_block(&key, zone);
    block->is_handle = instruction->opcode == OP_HANDLE;
    struct call *call = executor_add(instruction->opcode, block);
    call->size = size;
    call->alignment = alignment;
    call->other = neighbour;
}

static void plan_group(const struct instruction *instruction)
{
    unsigned count = instruction->name_count;
    struct named keys[LARGEST_GROUP];
    size_t sizes[LARGEST_GROUP];
    for (unsigned i = 0; i < count; i++) {
        key_of(&instruction->names[i], &keys[i]);
        sizes[i] = size_of_value(&instruction->values[i]);
        for (unsigned earlier = 0; earlier < i; earlier++)
            if (is_same_name(&keys[earlier], &keys[i]))
                MISTAKE("%s stands twice in this group", NAME_OF(&keys[i]));
    }
    struct zone *zone = existing_zone(&instruction->zone);
    for (unsigned i = 0; i < count; i++) {
        struct call *call = executor_add(OP_GROUP, new_block(&keys[i], zone));
        call->size = sizes[i];
        call->members_to_come = count - 1 - i;
    }
}

static void rename_block(struct block *block, const struct reference *reference)
{
    struct named key;
    key_of(reference, &key);
    table_remove(&blocks, &block->named.entry);
    vacate_name(&key);
    block->named.name = key.name;
    table_add(&blocks, &block->named.entry, key.entry.hash);
}

/* Any instruction of the shape: a block, perhaps a size, perhaps a second name. */
static void plan_use(const struct instruction *instruction)
{
    enum opcode opcode = instruction->opcode;
    struct block *block = existing_block(&instruction->names[0]), *other = NULL;
    if (opcode >= OP_LOCK && opcode <= OP_REFILL && !block->is_handle)
        MISTAKE("%s is not a handle", NAME_OF(block));
    size_t size = instruction->value_count ? size_of_value(&instruction->values[0]) : 0;
    if (instruction->name_count > 1 && (opcode == OP_RESIZE || opcode == OP_GROW))
        rename_block(block, &instruction->names[1]);
    else if (instruction->name_count > 1)
        other = existing_block(&instruction->names[1]);
    struct call *call = executor_add(opcode, block);
    call->size = size;
    call->other = other;
}

static void plan_touch(const struct instruction *instruction)
{
    struct block *block = existing_block(&instruction->names[0]);
    bool is_part = instruction->value_count > 0;
    size_t offset = is_part ? size_of_value(&instruction->values[0]) : 0;
    size_t length = is_part ? size_of_value(&instruction->values[1]) : SIZE_MAX;
    struct call *call = executor_add(OP_TOUCH, block);
    call->offset = offset;
    call->size = length;
}

/* ---- Zones ---- */

static void plan_zone(const struct instruction *instruction)
{
    struct named key;
    if (find(&zones, &instruction->names[0], &key))
        MISTAKE("there is a zone named %s already", NAME_OF(&key));
    size_t limit = size_of_value(&instruction->values[0]);
    size_t buffer_size = size_of_value(&instruction->values[1]);
    struct zone *parent = existing_zone(&instruction->zone);
    bool has_buffer = instruction->values[1].kind != VALUE_ABSENT;
    if (has_buffer && (parent || buffer_size < SMALLEST_BUFFER))
        MISTAKE("a zone in a buffer has no parent, and at least %d bytes", SMALLEST_BUFFER);
    if (parent && (parent->is_child || parent->buffer_size || parent->no_free))
        MISTAKE("%s cannot be a parent: it is a child, no-free or in a buffer", NAME_OF(parent));

    struct zone *zone = pool_take(&zone_pool);
    *zone = (struct zone){.named = key,
                          .parent = parent,
                          .limit = limit,
                          .buffer_size = buffer_size,
                          .no_free = instruction->no_free,
                          .is_child = parent};
    ring_start(&zone->blocks);
    ring_start(&zone->children);
    ring_start(&zone->siblings);
    if (parent)
        ring_add(&parent->children, &zone->siblings);
    table_add(&zones, &zone->named.entry, key.entry.hash);
    executor_add(OP_ZONE, NULL)->zone = zone;
}

static struct block *first_block(const struct zone *zone)
{
    const struct ring *head = &zone->blocks;
    return head->next == head ? NULL : RING_OWNER(head->next, struct block, siblings);
}

static struct zone *first_child(const struct zone *zone)
{
    const struct ring *head = &zone->children;
    return head->next == head ? NULL : RING_OWNER(head->next, struct zone, siblings);
}

static void end_zone(struct zone *zone, enum opcode opcode, bool with_parent)
{
    for (struct zone *child = NULL; (child = first_child(zone));)
        end_zone(child, OP_DESTROY, true);
    for (struct block *block = NULL; (block = first_block(zone));)
        end_block(block, OP_ABANDON);
    if (opcode != OP_RESET) {
        table_remove(&zones, &zone->named.entry);
        ring_remove(&zone->siblings);
    }
    struct call *call = executor_add(opcode, NULL);
    call->zone = zone;
    call->with_parent = with_parent;
}

/* This changes fields that the executor reads, so the executor must catch up first. */
static void merge_zone(struct zone *zone)
{
    if (zone->buffer_size)
        MISTAKE("%s is in a buffer, so it cannot be merged", NAME_OF(zone));
    executor_flush();
    for (struct block *block = NULL; (block = first_block(zone));) {
        ring_remove(&block->siblings);
        block->zone = zone->parent;
        if (zone->parent)
            ring_add(&zone->parent->blocks, &block->siblings);
        if (block->home)
            block->home = zone->parent && zone->nested ? zone->parent->real : NULL;
    }
    for (struct zone *child = NULL; (child = first_child(zone));) {
        ring_remove(&child->siblings);
        ring_start(&child->siblings);
        child->parent = NULL;
        child->nested = false;
    }
    end_zone(zone, OP_MERGE, false);
}

/* ---- Instructions ---- */

void plan(const struct instruction *instruction)
{
    enum opcode opcode = instruction->opcode;
    switch (opcode) {
    case OP_ALLOC:
    case OP_ZERO:
    case OP_ALIGN:
    case OP_NEAR:
    case OP_HANDLE:
        plan_creation(instruction);
        break;
    case OP_FREE:
        end_block(existing_block(&instruction->names[0]), OP_FREE);
        break;
    case OP_GROUP:
        plan_group(instruction);
        break;
    case OP_TOUCH:
        plan_touch(instruction);
        break;
    case OP_ZONE:
        plan_zone(instruction);
        break;
    case OP_RESET:
    case OP_DESTROY:
        end_zone(existing_zone(&instruction->names[0]), opcode, false);
        break;
    case OP_MERGE:
        merge_zone(existing_zone(&instruction->names[0]));
        break;
    case OP_COMPACT:
    case OP_PURGE: {
        struct zone *zone = existing_zone(&instruction->zone);
        executor_add(opcode, NULL)->zone = zone;
        break;
    }
    case OP_EXPECT_RESULT:
        executor_add(opcode, NULL)->expected = instruction->expected;
        break;
    default:
        plan_use(instruction);
    }
}

/* Right for a first name with no index, as in a trace; harmless for any other line. */
static struct entry **likely_bucket(const struct instruction *instruction)
{
    return table_bucket(&blocks, name_hash(instruction->names[0].word.sum, 0, 0));
}

void prefetch_bucket(const struct instruction *instruction)
{
    if (blocks.count > 0)
        __builtin_prefetch(likely_bucket(instruction));
}

void prefetch_block(const struct instruction *instruction)
{
    const struct block *block = blocks.count ? (struct block *)*likely_bucket(instruction) : NULL;
    if (block) {
        __builtin_prefetch(block);
        __builtin_prefetch(&block->address);
    }
}

static void destroy_entry(struct entry *entry)
{
    end_zone((struct zone *)entry, OP_DESTROY, false);
}

static void free_entry(struct entry *entry)
{
    end_block((struct block *)entry, OP_FREE);
}

void plan_clearance(void)
{
    table_drain(&zones, destroy_entry);
    table_drain(&blocks, free_entry);
}
