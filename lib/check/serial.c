/* Handing out serial numbers. */
#include "serial.h"

#include "error.h"
#include "os/options.h"
#include "os/os.h"
#include "os/report.h"
#include "tool.h"
#include "walk.h"

#define BATCH_SIZE 4096

OCT_THREAD_LOCAL struct batch oct_batches;
_Atomic uint32_t oct_generation = 1;
bool oct_is_starting;

static atomic_size_t next_unclaimed = 1, latest_mark;

/* With one thread this always succeeds, so its numbers have no gaps. */
static void return_batch(void)
{
    size_t end = oct_batch.end;

    if (oct_batch.next != end && oct_batch.next >= atomic_load(&latest_mark))
        atomic_compare_exchange_strong(&next_unclaimed, &end, oct_batch.next);
    oct_batch.next = oct_batch.end = 0;
}

static bool any_option_needs_numbers(void)
{
    return load_relaxed(oct_options.break_at) || load_relaxed(oct_options.fail) ||
           load_relaxed(oct_options.check_every);
}

/* A batch ends at a multiple of its size, and so lies within one epoch. */
static void renew_batch(void)
{
    oct_options_load();

    uint32_t generation = atomic_load(&oct_generation);
    size_t size = any_option_needs_numbers() ? 1 : BATCH_SIZE;
    bool is_fast = size > 1 && !oct_has_tool && load_relaxed(oct_options.guard) == GUARD_BYTES;

    return_batch();
    oct_batch.next = load_relaxed(next_unclaimed);
    do
        oct_batch.end = round_up(oct_batch.next + 1, size);
    while (!atomic_compare_exchange_weak(&next_unclaimed, &oct_batch.next, oct_batch.end));

    uintptr_t epoch = (uintptr_t)((uint64_t)oct_batch.next >> 32);
    uint32_t history = epoch ? oct_history_add(NO_HISTORY, EVENT_EPOCH, epoch) : NO_HISTORY;
    if (history != oct_batch.epoch)
        batches_expire(); /* the cached sites lead from the old one */
    oct_batch.epoch = history;
    oct_batch.generation = is_fast ? generation : 0;
}

static void obey_options(size_t serial, struct call call)
{
    size_t every = load_relaxed(oct_options.check_every),
           from = load_relaxed(oct_options.check_from);

    if (every > 0 && serial >= from && (serial - from) % every == 0) {
        char name[64];

        oct_walk_examine(NULL, true);
        snprintf(name, sizeof name, "the check before allocation %zu", serial);
        report_deferred_errors((struct call){name, call.caller});
    }
    if (serial == load_relaxed(oct_options.break_at)) {
        oct_say("octavo: stopping at allocation %zu", serial);
        oct_os_break();
    }
}

bool oct_serial_take(struct origin *origin, struct call call)
{
    if (UNLIKELY(oct_is_starting)) {
        *origin = (struct origin){0, NO_HISTORY};
        return true;
    }
    if (!batch_has_fast_number())
        renew_batch();
    origin->serial = oct_batch.next++;
    origin->history =
        history_add_call(oct_batch.epoch, EVENT_ALLOCATED, RECORDED_STACK(call.caller));
    if (origin->serial == 0)
        return true;
    obey_options(origin->serial, call);
    return origin->serial != load_relaxed(oct_options.fail);
}

size_t oct_serial_mark(void)
{
    return_batch();

    size_t mark = atomic_load(&next_unclaimed);
    atomic_store(&latest_mark, mark);
    batches_expire();
    return mark;
}

void oct_serial_set(size_t serial)
{
    oct_batch.next = oct_batch.end = 0;
    atomic_store(&next_unclaimed, max_size(serial, 1));
    atomic_store(&latest_mark, max_size(serial, 1));
    batches_expire();
}
