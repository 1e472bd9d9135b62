/* The wording of reports. */
#include "error.h"

#include "base/check_hooks.h"
#include "core/meta.h"
#include "heap/heap.h"
#include "os/report.h"
#include "print.h"
#include "serial.h"

#include <stdio.h>

/* What a report says of a block. It outlasts the block and its zone. */
struct facts {
    struct oct_block block;
    size_t serial;
    uint32_t history;
    bool freed;
    char zone[ZONE_WORDS];
};

struct deferred {
    struct deferred *next;
    enum oct_error error;
    const void *address;
    char deed[64];
    const char *remark;
    struct facts facts;
};

_Thread_local struct deferred *oct_deferred_errors;

static void facts_of(const struct view *view, struct facts *facts)
{
    *facts = (struct facts){.block = oct_view_describe(view),
                            .serial = view_serial(view),
                            .history = view->history,
                            .freed = view->state != STATE_LIVE,
                            .zone = "a zone that has been destroyed"};
    if (!(view->flags & PADDED_ORPHAN))
        oct_name_zone(facts->zone, sizeof facts->zone, view->block.zone);
}

static void print_facts(const struct facts *facts)
{
    const char *tag = (const char *)oct_history_word(facts->history, EVENT_TAGGED);

    oct_say("  block:     %p, %zu byte%s, serial %zu, in %s%s%.100s%s", facts->block.start,
            facts->block.size, plural(facts->block.size), facts->serial, facts->zone,
            tag ? ", tag \"" : "", tag ? tag : "", tag ? "\"" : "");
    oct_print_history(facts->history);
}

/* Valid while this thread is printing. */
static const char *place_in_words(const struct facts *facts, const void *address, bool with_offset)
{
    static char words[100];
    ptrdiff_t offset = (ptrdiff_t)distance(facts->block.start, address);
    int length =
        with_offset || offset ? snprintf(words, sizeof words, "offset %td of ", offset) : 0;

    snprintf(words + length, sizeof words - (size_t)length, "a %sblock of %zu byte%s",
             facts->freed ? "freed " : "", facts->block.size, plural(facts->block.size));
    return words;
}

void oct_error_defer(enum oct_error error, const struct view *view, const void *address,
                     const char *deed, const char *remark)
{
    struct deferred *deferred = oct_meta_alloc(sizeof *deferred);

    if (!deferred) {
        oct_say("octavo: %s at %p: there is no memory to say more", oct_error_name(error), address);
        oct_error_conclude();
        return;
    }
    *deferred = (struct deferred){
        .next = oct_deferred_errors, .error = error, .address = address, .remark = remark};
    snprintf(deferred->deed, sizeof deferred->deed, "%s", deed);
    facts_of(view, &deferred->facts);
    oct_deferred_errors = deferred;
    batches_expire(); /* a slow allocation reports */
}

static void print_error(const struct deferred *deferred, struct call call)
{
    bool is_access =
        deferred->error != OCT_ERROR_DOUBLE_FREE && deferred->error != OCT_ERROR_MISMATCH;

    oct_print_begin();
    oct_say("octavo: %s: %s %s %s%s", oct_error_name(deferred->error), call.name, deferred->deed,
            place_in_words(&deferred->facts, deferred->address, is_access), deferred->remark);
    print_facts(&deferred->facts);
    oct_print_caught(call.caller);
    oct_print_end();
}

static struct deferred *take_oldest_first(void)
{
    struct deferred *reversed = NULL;

    while (oct_deferred_errors) {
        struct deferred *deferred = oct_deferred_errors;

        oct_deferred_errors = deferred->next;
        deferred->next = reversed;
        reversed = deferred;
    }
    return reversed;
}

int oct_errors_report(struct call call, bool fatal)
{
    int count = 0;

    for (struct deferred *next = take_oldest_first(); next; count++) {
        struct deferred deferred = *next;

        oct_meta_free(next);
        next = deferred.next;
        if (fatal && oct_error_is_handled(deferred.error, deferred.address))
            continue;
        print_error(&deferred, call);
        if (fatal)
            oct_error_conclude();
    }
    return count;
}

void oct_error_dead_zone(const oct_zone *zone, uint32_t history, struct call call)
{
    if (oct_error_is_handled(OCT_ERROR_USE_AFTER_FREE, zone))
        return;
    oct_print_begin();
    oct_say("octavo: use-after-free: %s was given a destroyed zone, %p", call.name,
            (const void *)zone);
    oct_print_history(history);
    oct_print_caught(call.caller);
    oct_print_end();
    oct_error_conclude();
}

static bool find_facts(const void *address, struct facts *facts)
{
    struct view view;
    enum finding finding;
    struct lock *lock = oct_view_lock(NULL, address, &view, &finding);

    if (view.state != STATE_UNUSED)
        facts_of(&view, facts);
    lock_switch(lock, NULL);
    return view.state != STATE_UNUSED;
}

bool oct_print_address(const void *address)
{
    struct facts facts;

    if (!find_facts(address, &facts)) {
        bool is_ours = oct_zone_of(address) || oct_heap_is_free(address);

        oct_say("octavo: %p is %s", address,
                is_ours ? "in the heap's free memory" : "not in the heap");
        return false;
    }
    oct_print_begin();
    oct_say("octavo: %p is %s", address, place_in_words(&facts, address, true));
    print_facts(&facts);
    oct_print_end();
    return true;
}

/* The code last blamed may have returned long ago. */
void oct_checked_explain(const void *address, const char *kind, const char *message)
{
    struct facts facts;
    struct trace trace;
    bool known = find_facts(address, &facts);
    bool blamed = oct_blamed && oct_trace_capture(&trace, oct_blamed, 1);

    oct_print_begin();
    oct_say("octavo: %s at %p: %s", kind, address, message);
    if (known)
        print_facts(&facts);
    oct_print_caught(blamed ? oct_blamed : __builtin_return_address(0));
    oct_print_end();
}
