/* See executor.h. Each call is shown to the model and the pager, if they are on. Their work would
 * swamp a batch's time, so the clock then runs for one call at a time instead. */
#include "executor.h"

#include "failure.h"
#include "meter.h"
#include "model.h"
#include "schedule.h"
#include "settings.h"
#include "threads.h"

#include <octavo.h>
#include <unistd.h>

enum {
    BATCH_SIZE = 512,
    SECONDS_FOR_A_BATCH = 60,
    SMALLEST_PAGE = 4096
};

static const struct api *api;
static bool observed;
static bool gathering; /* this is a trace with threads */
static struct call *batch, *spare_batch;
static size_t call_count, next_call;
static int planned_thread;
static enum result last_result;

static struct {
    size_t count;
    struct block *blocks[LARGEST_GROUP];
    size_t sizes[LARGEST_GROUP];
} group;

/* ---- Around each call ---- */

static void begin_call(void)
{
    if (observed) {
        errno = 0;
        meter_clock_in();
    }
}

static void end_call(enum result result)
{
    if (observed)
        meter_clock_out();
    last_result = result;
    meter.calls += !meter.stopped;
    meter.refusals += result == RESULT_NO_MEMORY;
}

static void off_the_clock(void (*task)(void))
{
    if (!observed)
        meter_clock_out();
    task();
    if (!observed)
        meter_clock_in();
}

static void before_shrinking(void)
{
    if (meter_wants_survey())
        off_the_clock(meter_survey);
}

/* A program writes to what it allocates, and only then does the memory cost anything. */
static void write_pages(const struct block *block, size_t offset, size_t end)
{
    volatile char *data = block_data(block);
    end = used_part(end);
    for (; offset < end; offset += SMALLEST_PAGE - (uintptr_t)(data + offset) % SMALLEST_PAGE)
        data[offset] = 1;
}

static void page_in(const struct block *block, size_t offset, size_t length)
{
    if (!settings.frames)
        return;
    if (block->master)
        pager_touch(block->master, sizeof *block->master);
    size_t size = block_data(block) ? used_part(block->size) : 0;
    if (offset < size)
        pager_touch(block_data(block) + offset, length < size - offset ? length : size - offset);
}

/* ---- Blocks ---- */

static void *real_zone(const struct zone *zone)
{
    return zone ? zone->real : NULL;
}

static void after_allocating(struct block *block, const struct request *request, enum result result)
{
    if (block_exists(block))
        meter_resize(block, request->size);
    if (settings.modelled)
        model_allocated(block, request, result);
    page_in(block, 0, SIZE_MAX);
}

static void allocate(struct block *block, const struct request *request)
{
    begin_call();
    enum result result = api->allocate(block, request);
    /* The model is about to look for zeros, and must see the allocator's own. */
    if (block_data(block) && !(settings.modelled && request->opcode == OP_ZERO))
        write_pages(block, 0, request->size);
    end_call(result);
    after_allocating(block, request, result);
}

static void create(const struct call *call)
{
    struct block *block = call->block;
    struct request request = {call->opcode, call->size, call->alignment, NULL};
    block->home = real_zone(block->zone);
    if (call->opcode == OP_NEAR && settings.plain) {
        request.opcode = OP_ALLOC;
    } else if (call->opcode == OP_NEAR && call->other && call->other->address) {
        request.neighbour = call->other->address;
        block->home = call->other->home;
    }
    allocate(block, &request);
}

static void create_group(void)
{
    void *addresses[LARGEST_GROUP];
    begin_call();
    enum result result =
        api->allocate_group(group.blocks[0]->home, group.count, group.sizes, addresses);
    for (size_t i = 0; result == RESULT_OK && i < group.count; i++) {
        group.blocks[i]->address = addresses[i];
        write_pages(group.blocks[i], 0, group.sizes[i]);
    }
    end_call(result);
    for (size_t i = 0; i < group.count; i++)
        after_allocating(group.blocks[i], &(struct request){OP_ALLOC, .size = group.sizes[i]},
                         result);
    if (settings.modelled && result == RESULT_OK)
        model_grouped(group.blocks, group.count);
    group.count = 0;
}

static void add_to_group(const struct call *call)
{
    if (settings.plain || !api->allocate_group) {
        create(&(struct call){OP_ALLOC, .block = call->block, .size = call->size});
        return;
    }
    call->block->home = real_zone(call->block->zone);
    group.blocks[group.count] = call->block;
    group.sizes[group.count++] = call->size;
    if (call->members_to_come == 0)
        create_group();
}

/* A handle may have been purged since it was last used. */
static void before_using(struct block *block, size_t offset, size_t length)
{
    if (block->master && !*block->master)
        meter_resize(block, 0);
    if (settings.modelled && block_exists(block))
        model_inspect(block, offset, length);
}

static void resize(struct block *block, size_t size)
{
    if (!block_exists(block)) {
        allocate(block, &(struct request){block->is_handle ? OP_HANDLE : OP_ALLOC, .size = size});
        return;
    }
    if (size < block->size)
        before_shrinking();
    before_using(block, size, SIZE_MAX);
    const char *old_data = block_data(block);
    size_t old_size = block->size;

    begin_call();
    enum result result = api->resize(block, size);
    if (result == RESULT_OK && block_data(block))
        write_pages(block, old_size, size);
    end_call(result);

    if (result == RESULT_OK)
        meter_resize(block, size);
    if (settings.modelled)
        model_resized(block, size, result);
    bool has_moved = block_data(block) != old_data;
    if (has_moved && settings.frames)
        pager_touch(old_data, used_part(old_size < size ? old_size : size));
    page_in(block, has_moved ? 0 : old_size, SIZE_MAX);
}

static void grow(const struct call *call)
{
    size_t size = 0;
    before_using(call->block, 0, 0);
    resize(call->block,
           __builtin_add_overflow(call->block->size, call->size, &size) ? SIZE_MAX : size);
}

/* A block that is abandoned in a real zone needs no call of its own. */
static void release(const struct call *call)
{
    struct block *block = call->block;
    last_result = RESULT_OK;
    if (block_exists(block)) {
        before_shrinking();
        if (settings.modelled)
            model_forget(block);
        if (call->opcode == OP_FREE || !block->home) {
            page_in(block, 0, 1);
            begin_call();
            end_call(api->release(block));
        }
        if (settings.modelled)
            model_called(&block->named, last_result, false);
        meter_resize(block, 0);
    }
    block->address = NULL;
    block->master = NULL;
    pool_give(&block_pool, block);
}

static void touch(const struct call *call)
{
    before_using(call->block, call->offset, call->size);
    page_in(call->block, call->offset, call->size);
    last_result = block_data(call->block) ? RESULT_OK : RESULT_EMPTY;
}

/* ---- Handles ---- */

static void change_handle(const struct call *call)
{
    struct block *block = call->block;
    bool replacing = call->opcode == OP_EMPTY || call->opcode == OP_REFILL;
    if (!block->master) {
        last_result = block->address ? RESULT_OK : RESULT_EMPTY;
        if (call->opcode == OP_REFILL)
            resize(block, call->size);
        return;
    }
    if (replacing)
        before_shrinking();
    before_using(block, 0, replacing ? SIZE_MAX : 0);

    begin_call();
    enum result result = api->change_handle(block, call->opcode, call->size);
    bool replaced = replacing && result == RESULT_OK;
    if (replaced && block_data(block))
        write_pages(block, 0, call->size);
    end_call(result);

    if (replaced)
        meter_resize(block, call->size);
    if (settings.modelled)
        model_changed_handle(block, call->opcode, result);
    page_in(block, 0, replaced ? SIZE_MAX : 0);
}

static void tidy(const struct call *call)
{
    last_result = RESULT_OK;
    if (!api->tidy || (call->zone && !call->zone->real))
        return;
    before_shrinking();
    begin_call();
    api->tidy(real_zone(call->zone), call->opcode);
    end_call(RESULT_OK);
    if (settings.modelled)
        model_tidied(real_zone(call->zone), call->opcode);
}

/* ---- Zones ---- */

static void create_zone(struct zone *zone)
{
    last_result = RESULT_OK;
    if (settings.plain || !api->create_zone)
        return;
    begin_call();
    end_call(api->create_zone(zone, real_zone(zone->parent)));
    zone->nested = zone->real && real_zone(zone->parent);
    if (settings.modelled)
        model_called(&zone->named, last_result, true);
}

static void end_zone(const struct call *call)
{
    struct zone *zone = call->zone;
    last_result = RESULT_OK;
    if (zone->real && !(call->with_parent && zone->nested)) {
        begin_call();
        end_call(api->end_zone(zone, call->opcode));
    }
    if (settings.modelled)
        model_called(&zone->named, last_result, false);
    if (settings.modelled && call->opcode == OP_MERGE)
        model_merged(zone);
    if (call->opcode != OP_RESET)
        pool_give(&zone_pool, zone);
}

/* ---- Expectations ---- */

static void expect_size(const struct call *call)
{
    size_t size = block_data(call->block) ? call->block->size : 0;
    if (size != call->size)
        fail(EXIT_FAULT, "expected %s to have %zu bytes, but it has %zu", NAME_OF(call->block),
             call->size, size);
}

static void expect_page(const struct call *call)
{
    uintptr_t one = (uintptr_t)block_data(call->block), other = (uintptr_t)block_data(call->other);
    bool together = one / oct_page_size() == other / oct_page_size();
    if (!one || !other)
        fail(EXIT_FAULT, "expected %s to have memory", NAME_OF(one ? call->other : call->block));
    if (together != (call->opcode == OP_EXPECT_TOGETHER))
        fail(EXIT_FAULT, "expected %s and %s to start on %s", NAME_OF(call->block),
             NAME_OF(call->other), together ? "different pages" : "one page");
}

static void expect(const struct call *call)
{
    if (settings.unpredictable)
        return;
    if (call->opcode == OP_EXPECT_SIZE)
        expect_size(call);
    else if (call->opcode != OP_EXPECT_RESULT)
        expect_page(call);
    else if (last_result != call->expected)
        fail(EXIT_FAULT, "expected %s, but the result was %s", result_names[call->expected],
             result_names[last_result]);
}

/* ---- Batches ---- */

static void perform(const struct call *call)
{
    switch (call->opcode) {
    case OP_ALLOC:
    case OP_ZERO:
    case OP_ALIGN:
    case OP_NEAR:
    case OP_HANDLE:
        create(call);
        break;
    case OP_GROUP:
        add_to_group(call);
        break;
    case OP_RESIZE:
        resize(call->block, call->size);
        break;
    case OP_GROW:
        grow(call);
        break;
    case OP_FREE:
    case OP_ABANDON:
        release(call);
        break;
    case OP_TOUCH:
        touch(call);
        break;
    case OP_LOCK:
    case OP_UNLOCK:
    case OP_PURGEABLE:
    case OP_UNPURGEABLE:
    case OP_EMPTY:
    case OP_REFILL:
        change_handle(call);
        break;
    case OP_COMPACT:
    case OP_PURGE:
        tidy(call);
        break;
    case OP_ZONE:
        create_zone(call->zone);
        break;
    case OP_RESET:
    case OP_DESTROY:
    case OP_MERGE:
        end_zone(call);
        break;
    default:
        expect(call);
    }
}

static int take_turn(int thread)
{
    if (!observed)
        meter_clock_in();
    for (; next_call < call_count && batch[next_call].thread == thread; next_call++) {
        place.line = batch[next_call].line;
        perform(&batch[next_call]);
        if (meter_wants_reading())
            off_the_clock(meter_read);
    }
    if (!observed)
        meter_clock_out();
    return next_call < call_count ? batch[next_call].thread : NO_THREAD;
}

void executor_flush(void)
{
    uint64_t planned_line = place.line;
    if (settings.watched && call_count > 0)
        alarm(SECONDS_FOR_A_BATCH);
    if (gathering) {
        struct call *gathered = spare_batch;
        gather_turns(batch, call_count, gathered);
        spare_batch = batch;
        batch = gathered;
    }
    threads_run(take_turn);
    call_count = next_call = 0;
    place.line = planned_line;
}

struct call *executor_add(enum opcode opcode, struct block *block)
{
    if (call_count >= (gathering ? LONGEST_SCHEDULE : BATCH_SIZE))
        executor_flush();
    struct call *call = &batch[call_count++];
    *call = (struct call){opcode, planned_thread, place.line, .block = block};
    return call;
}

void executor_use_thread(int thread)
{
    planned_thread = thread;
    gathering |= meter.is_trace && thread != 0;
}

void executor_join_thread(int thread)
{
    executor_flush();
    threads_join(thread);
    if (planned_thread == thread)
        planned_thread = 0;
}

void executor_start(void)
{
    api = settings.api;
    observed = settings.modelled || settings.frames;
    batch = store_take(LONGEST_SCHEDULE * sizeof *batch);
    spare_batch = store_take(LONGEST_SCHEDULE * sizeof *batch);
    if (settings.modelled)
        model_start();
    if (settings.frames)
        pager_start(settings.frames, oct_page_size());
    meter_start();
    meter.allocator = api->start();
}
