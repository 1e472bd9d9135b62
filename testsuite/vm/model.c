/* See model.h.
 *
 * Many calls may move or purge any unlocked handle. Rather than look at them all after each call,
 * the model catches up whenever it finds one out of place, or in the way of another block. */
#include "model.h"

#include "dice.h"
#include "extents.h"
#include "failure.h"
#include "settings.h"

#include <octavo.h>
#include <stdalign.h>
#include <string.h>

struct shadow {
    struct extent extent; /* in `occupied` while `data` is set */
    struct block *block;  /* NULL when the record is spare */
    char *data;
    size_t size;
    size_t phase; /* where its contents start in the pattern */
    unsigned state;
    bool has_strayed;
};

enum {
    PERIOD = 65521, /* a prime, so contents that slip by whole pages do not match */
    OCTAVO_ALIGNMENT = 16,
    SEAM = 64 /* what is checked of a block that has been resized in place */
};

static struct pool pointers = {.record_size = sizeof(struct shadow)};
static struct pool handles = {.record_size = sizeof(struct shadow)};
static struct extent *occupied;
static char *pattern;
static uint64_t dice;

/* A no-free zone has been merged, with blocks in it that nobody can free any more. */
static bool has_ignored_frees;

#define FAULT(block, format, ...) fail(EXIT_FAULT, format, NAME_OF(block), ##__VA_ARGS__)

/* ---- Contents ---- */

void model_start(void)
{
    pattern = store_take(PERIOD);
    for (size_t i = 0; i < PERIOD; i++)
        pattern[i] = (char)roll_evenly(&dice, 1, 255);
}

/* The longest piece of the pattern that belongs at `offset` and ends by `end`. */
static const char *piece_at(const struct shadow *shadow, size_t offset, size_t end, size_t *length)
{
    size_t start = (shadow->phase + offset) % PERIOD;
    *length = end - offset < PERIOD - start ? end - offset : PERIOD - start;
    return pattern + start;
}

static void fill(const struct shadow *shadow, size_t offset)
{
    for (size_t length = 0, end = used_part(shadow->size); offset < end; offset += length) {
        const char *piece = piece_at(shadow, offset, end, &length);
        memcpy(shadow->data + offset, piece, length);
    }
}

static void check_contents(const struct shadow *shadow, size_t offset, size_t end, const char *when)
{
    end = used_part(end < shadow->size ? end : shadow->size);
    for (size_t length = 0; offset < end; offset += length) {
        const char *piece = piece_at(shadow, offset, end, &length);
        if (memcmp(shadow->data + offset, piece, length) == 0)
            continue;
        while (shadow->data[offset] == *piece++)
            offset++;
        FAULT(shadow->block, "contents: %s lost byte %zu of %zu %s", offset, shadow->size, when);
    }
}

static void check_zero(const struct block *block)
{
    const char *data = block_data(block);
    size_t size = used_part(block->size);
    if (size > 0 && (data[0] != 0 || memcmp(data, data + 1, size - 1) != 0))
        FAULT(block, "zeroing: %s is not all zero");
}

/* ---- Places ---- */

static void check_alignment(const struct block *block, size_t alignment)
{
    if ((uintptr_t)block_data(block) % alignment != 0)
        FAULT(block, "alignment: %s is at %p, which is not a multiple of %zu",
              (void *)block_data(block), alignment);
}

/* C asks of malloc only what an object of that size could need. */
static size_t due_alignment(size_t size)
{
    if (settings.api->is_octavo)
        return OCTAVO_ALIGNMENT;
    size_t alignment = alignof(max_align_t);
    while (alignment > at_least_one(size))
        alignment /= 2;
    return alignment;
}

static void vacate(struct shadow *shadow)
{
    if (shadow->data)
        extents_remove(&occupied, &shadow->extent);
    shadow->data = NULL;
}

static void follow_handles(void);

/* Takes the block to be where the allocator now has it, and checks that it may be there. */
static void occupy(struct shadow *shadow, bool handles_may_be_stale)
{
    const struct api *api = settings.api;
    const struct block *block = shadow->block;
    char *data = block_data(block);
    if (!data)
        FAULT(block, "contents: %s has been emptied");
    check_alignment(block, due_alignment(shadow->size));
    size_t usable = api->size_of(block);
    if (usable < shadow->size || (api->has_exact_sizes && usable != shadow->size))
        FAULT(block, "size: %s should have %zu bytes, and has %zu", shadow->size, usable);
    if (api->is_at_home && !api->is_at_home(block))
        FAULT(block, "zone: %s is not in its zone");

    shadow->extent.start = (uintptr_t)data;
    shadow->extent.end = (uintptr_t)data + at_least_one(usable);
    struct shadow *other = (struct shadow *)extents_add(&occupied, &shadow->extent);
    if (other && other->block->master && handles_may_be_stale) {
        follow_handles();
        other = (struct shadow *)extents_add(&occupied, &shadow->extent);
    }
    if (other)
        FAULT(block, "overlap: %s (%zu bytes at %p) overlaps %s (%zu bytes at %p)", shadow->size,
              (void *)data, NAME_OF(other->block), other->size, (void *)other->data);
    shadow->data = data;
}

/* ---- Handles ---- */

static void become_empty(struct shadow *shadow)
{
    vacate(shadow);
    shadow->size = 0;
    shadow->state = 0;
}

static void check_state(const struct shadow *shadow)
{
    const struct block *block = shadow->block;
    if (!shadow->data && block_data(block))
        FAULT(block, "state: %s should be empty");
    if (shadow->data && block->master && settings.api->state_of(block) != shadow->state)
        FAULT(block, "state: %s should be %slocked and %spurgeable",
              shadow->state & HANDLE_LOCKED ? "" : "un",
              shadow->state & HANDLE_PURGEABLE ? "" : "un");
}

static void check_may_move(const struct shadow *shadow)
{
    if (shadow->state & HANDLE_LOCKED)
        FAULT(shadow->block, "lock: %s was moved or purged while locked");
}

/* All that have strayed leave their old places before any takes its new one. */
static void follow_handles(void)
{
    for (size_t i = 0; i < handles.made; i++) {
        struct shadow *shadow = pool_record(&handles, i);
        if (!shadow->block || !shadow->data || shadow->data == block_data(shadow->block))
            continue;
        check_may_move(shadow);
        vacate(shadow);
        if (block_data(shadow->block))
            shadow->has_strayed = true;
        else if (shadow->state & HANDLE_PURGEABLE)
            become_empty(shadow);
        else
            FAULT(shadow->block, "purge: %s was purged, and is not purgeable");
    }
    for (size_t i = 0; i < handles.made; i++) {
        struct shadow *shadow = pool_record(&handles, i);
        if (shadow->has_strayed) {
            shadow->has_strayed = false;
            occupy(shadow, false);
            check_contents(shadow, 0, SIZE_MAX, "when it was moved");
        }
    }
}

/* ---- Calls ---- */

static void check_result(const struct named *subject, enum result result, enum result due,
                         bool may_run_out)
{
    if (result != due && !(due == RESULT_OK && may_run_out && result == RESULT_NO_MEMORY))
        fail(EXIT_FAULT, "error code: the call on %s should give %s, and gave %s", NAME_OF(subject),
             result_names[due], result_names[result]);
}

void model_inspect(struct block *block, size_t offset, size_t length)
{
    struct shadow *shadow = block->shadow;
    if (shadow->data != block_data(block))
        follow_handles();
    check_state(shadow);
    check_contents(shadow, offset, length < SIZE_MAX - offset ? offset + length : SIZE_MAX,
                   "while it lay unused");
}

void model_forget(struct block *block)
{
    struct shadow *shadow = block->shadow;
    model_inspect(block, 0, SIZE_MAX);
    vacate(shadow);
    shadow->block = NULL;
    pool_give(block->master ? &handles : &pointers, shadow);
}

/* Gives a block that has no contents to keep a place and a new pattern. */
static void renew(struct shadow *shadow, bool zeroed)
{
    become_empty(shadow);
    shadow->size = shadow->block->size;
    shadow->phase = (size_t)(roll(&dice) % PERIOD);
    occupy(shadow, true);
    if (zeroed)
        check_zero(shadow->block);
    fill(shadow, 0);
}

void model_allocated(struct block *block, const struct request *request, enum result result)
{
    check_result(&block->named, result, RESULT_OK, true);
    if (block_exists(block) != (result == RESULT_OK))
        FAULT(block, "error code: the call on %s gave %s, and %s block", result_names[result],
              block_exists(block) ? "a" : "no");
    if (result != RESULT_OK)
        return;
    if (request->opcode == OP_ALIGN && request->alignment <= settings.api->most_alignment)
        check_alignment(block, request->alignment);
    block->shadow = pool_take(block->master ? &handles : &pointers);
    *block->shadow = (struct shadow){.block = block};
    renew(block->shadow, request->opcode == OP_ZERO);
    check_state(block->shadow);
}

void model_grouped(struct block *const *blocks, size_t count)
{
    for (size_t i = 1; i < count; i++)
        if ((uintptr_t)blocks[i]->address <= (uintptr_t)blocks[i - 1]->address)
            FAULT(blocks[i], "group: %s lies below the member before it");
}

void model_resized(struct block *block, size_t wanted, enum result result)
{
    struct shadow *shadow = block->shadow;
    bool must_succeed = settings.api->has_exact_sizes && wanted <= shadow->size;
    check_result(&block->named, result, shadow->data ? RESULT_OK : RESULT_EMPTY, !must_succeed);
    if (!shadow->data) {
        check_state(shadow);
        return;
    }

    bool has_moved = shadow->data != block_data(block);
    if (has_moved && must_succeed && !(block->master && option_is_set("mac_scramble")))
        FAULT(block, "resize: %s moved as it shrank");
    if (has_moved)
        check_may_move(shadow);
    size_t old_size = shadow->size;
    vacate(shadow);
    if (result == RESULT_OK)
        shadow->size = wanted;
    occupy(shadow, true);
    check_state(shadow);

    size_t kept = old_size < shadow->size ? old_size : shadow->size;
    bool whole = has_moved || result != RESULT_OK || kept < SEAM;
    check_contents(shadow, whole ? 0 : kept - SEAM, kept, "when it was resized");
    fill(shadow, kept);
}

/* Emptying and refilling. A refill that fails may have purged the old block in the attempt. */
static void replaced(struct shadow *shadow, enum opcode opcode, enum result result)
{
    check_result(&shadow->block->named, result,
                 shadow->state & HANDLE_LOCKED ? RESULT_LOCKED : RESULT_OK, opcode == OP_REFILL);
    if (result == RESULT_OK && opcode == OP_REFILL)
        renew(shadow, false);
    else if (result == RESULT_OK)
        become_empty(shadow);
}

static void restated(struct shadow *shadow, enum opcode opcode, enum result result)
{
    check_result(&shadow->block->named, result, shadow->data ? RESULT_OK : RESULT_EMPTY, false);
    if (shadow->data != block_data(shadow->block))
        FAULT(shadow->block, "state: %s moved when only its state should change");
    unsigned bit = opcode == OP_LOCK || opcode == OP_UNLOCK ? HANDLE_LOCKED : HANDLE_PURGEABLE;
    if (shadow->data && (opcode == OP_LOCK || opcode == OP_PURGEABLE))
        shadow->state |= bit;
    else
        shadow->state &= ~bit;
}

void model_changed_handle(struct block *block, enum opcode opcode, enum result result)
{
    if (opcode == OP_EMPTY || opcode == OP_REFILL)
        replaced(block->shadow, opcode, result);
    else
        restated(block->shadow, opcode, result);
    model_inspect(block, 0, 0);
}

void model_tidied(const void *home, enum opcode opcode)
{
    follow_handles();
    for (size_t i = 0; opcode == OP_PURGE && i < handles.made; i++) {
        const struct shadow *shadow = pool_record(&handles, i);
        if (shadow->block && shadow->block->home == home && shadow->state == HANDLE_PURGEABLE)
            FAULT(shadow->block, "purge: %s is purgeable, and outlived a purge");
    }
}

void model_called(const struct named *subject, enum result result, bool may_run_out)
{
    check_result(subject, result, RESULT_OK, may_run_out);
}

/* ---- The audit ---- */

void model_merged(const struct zone *zone)
{
    has_ignored_frees |= zone->real && zone->no_free;
}

/* The Mac layer keeps master pointers, records of its own, and the places that scrambled handles
 * have left. */
static int count_block(const struct oct_block *block, void *count)
{
    bool is_mac_block = block->family == OCT_FAMILY_POINTER ||
                        (block->family == OCT_FAMILY_HANDLE && !option_is_set("mac_scramble"));
    *(size_t *)count += is_mac_block || settings.api != &mac_api;
    return 0;
}

void model_audit(void)
{
    if (!settings.api->is_octavo)
        return;
    if (oct_check_heap() != 0)
        fail(EXIT_FAULT, "audit: Octavo's own check of the heap failed");
    size_t count = 0;
    if (oct_walk(count_block, &count) != 0)
        fail(EXIT_FAULT, "audit: there is no memory to walk the heap");
    if (count > 0 && !has_ignored_frees)
        fail(EXIT_FAULT, "leak: %zu blocks are live after all were freed", count);
}
