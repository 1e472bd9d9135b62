/* The wording of reports. */
#include "error.h"

#include "base/check_hooks.h"
#include "core/meta.h"
#include "heap/heap.h"
#include "os/report.h"
#include "print.h"
#include "serial.h"
#include "suppress.h"
#include "tally.h"
#include "tool.h"
#include "wild.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* What a report says of a block. It outlasts the block and its zone. */
struct facts {
    struct oct_block block; /* its start is NULL if there is no block */
    size_t serial;
    uint32_t history;
    bool freed;
    char zone[ZONE_WORDS];
};

struct deferred {
    struct deferred *next;
    enum oct_error error;
    const void *address;
    char deed[80], remark[64];
    struct facts facts;
};

OCT_THREAD_LOCAL struct deferred *oct_deferred_error_lists;

/* The first line of the report at hand, and the part of it that follows the kind. */
static char headline[512];
static const char *message;

static void facts_of(const struct view *view, struct facts *facts)
{
    *facts = (struct facts){0};
    if (!view || view->state == STATE_UNUSED)
        return;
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

    if (facts->block.start) {
        oct_print_line("block", "%p, %zu byte%s, serial %zu, in %s%s%.100s%s", facts->block.start,
                       facts->block.size, plural(facts->block.size), facts->serial, facts->zone,
                       tag ? ", tag \"" : "", tag ? tag : "", tag ? "\"" : "");
        oct_print_pointer("block", facts->block.start);
        oct_print_number("bytes", facts->block.size);
        oct_print_number("serial", facts->serial);
        oct_print_string("zone", facts->zone);
        oct_print_string("tag", tag);
    }
    oct_print_history(facts->history);
}

/* Valid while this thread holds the print lock. */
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

/* With an address, the headline reads "KIND at ADDRESS". */
OCT_PRINTF(3, 4) static void compose(const char *kind, const void *address, const char *format, ...)
{
    int length = address ? snprintf(headline, sizeof headline, "octavo: %s at %p: ", kind, address)
                         : snprintf(headline, sizeof headline, "octavo: %s: ", kind);
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(headline + length, sizeof headline - (size_t)length, format, arguments);
    va_end(arguments);
    message = headline + length;
}

static size_t caught_depth(void)
{
    return oct_tool_walks_stacks() ? 1 : max_size(CAUGHT_DEPTH, load_relaxed(oct_options.stack));
}

static void print_report(const char *kind, const void *address, const struct facts *facts,
                         const struct stack_trace *caught, bool may_be_suppressed)
{
    oct_print_open(kind, headline, message);
    if (address)
        oct_print_pointer("address", address);
    print_facts(facts);
    oct_print_stack("caught", caught);
    oct_print_process();
    if (may_be_suppressed)
        oct_print_suppression(kind,
                              caught ? caught : history_stack(facts->history, EVENT_ALLOCATED));
    oct_print_close();
}

/* Reports what has been composed, gives up the print lock, and obeys on_error. */
static void conclude(enum oct_error error, const void *address, const struct facts *facts,
                     const void *caller)
{
    const char *kind = oct_error_name(error);
    const struct stack_trace *caught = caller ? STACK_OF(caller, caught_depth()) : NULL;
    enum verdict verdict = oct_tally_error(kind, message, facts->history, caught);

    if (verdict == VERDICT_NEW)
        print_report(kind, address, facts, caught, true);
    oct_print_unlock();
    if (verdict != VERDICT_SUPPRESSED)
        oct_error_conclude();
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
    *deferred = (struct deferred){.next = oct_deferred_errors, .error = error, .address = address};
    snprintf(deferred->deed, sizeof deferred->deed, "%s", deed);
    snprintf(deferred->remark, sizeof deferred->remark, "%s", remark);
    facts_of(view, &deferred->facts);
    oct_deferred_errors = deferred;
    batches_expire(); /* a slow allocation reports */
}

/* __memcpy_chk is memcpy to the programmer. */
static void compose_deferred(const struct deferred *deferred, const char *name)
{
    bool is_access =
        deferred->error != OCT_ERROR_DOUBLE_FREE && deferred->error != OCT_ERROR_MISMATCH;
    size_t skipped = strspn(name, "_"), length = strcspn(name + skipped, skipped ? "_" : "");

    compose(oct_error_name(deferred->error), NULL, "%.*s %s %s%s", (int)length, name + skipped,
            deferred->deed, place_in_words(&deferred->facts, deferred->address, is_access),
            deferred->remark);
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
        oct_print_lock();
        compose_deferred(&deferred, call.name);
        if (fatal) {
            conclude(deferred.error, deferred.address, &deferred.facts, call.caller);
            continue;
        }
        print_report(oct_error_name(deferred.error), deferred.address, &deferred.facts,
                     STACK_OF(call.caller, caught_depth()), false);
        oct_print_unlock();
    }
    return count;
}

void oct_error_dead_zone(const oct_zone *zone, uint32_t history, struct call call)
{
    if (oct_error_is_handled(OCT_ERROR_USE_AFTER_FREE, zone))
        return;
    oct_print_lock();
    compose("use-after-free", NULL, "%s was given a destroyed zone, %p", call.name,
            (const void *)zone);
    conclude(OCT_ERROR_USE_AFTER_FREE, zone, &(struct facts){.history = history}, call.caller);
}

void oct_error_touched(enum oct_error error, const struct view *view, const void *address,
                       const void *context)
{
    struct facts facts;

    if (oct_error_is_handled(error, address))
        return;
    facts_of(view, &facts);
    oct_print_lock();
    compose(oct_error_name(error), NULL, "the program touched %s",
            place_in_words(&facts, address, true));
    print_report(oct_error_name(error), address, &facts,
                 oct_stack_interrupted(context, caught_depth()), false);
    oct_print_unlock();
}

void oct_error_crashed(const struct fault *fault, const void *context)
{
    struct explanation wild;
    struct facts facts;

    if (oct_is_printing() || !oct_wild_explain_fault(fault, &wild))
        return;
    facts_of(&wild.source, &facts);
    oct_print_lock();
    compose(wild.kind, NULL, "%s on %s", fault->name, wild.words);
    print_report(wild.kind, NULL, &facts, oct_stack_interrupted(context, caught_depth()), false);
    oct_print_unlock();
}

static bool find_facts(const void *address, struct facts *facts)
{
    struct view view;
    enum finding finding;
    struct lock *lock = oct_view_lock(NULL, address, &view, &finding);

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
    oct_print_lock();
    snprintf(headline, sizeof headline, "octavo: %p is %s", address,
             place_in_words(&facts, address, true));
    oct_print_open("note", headline, headline);
    print_facts(&facts);
    oct_print_close();
    oct_print_unlock();
    return true;
}

/* The code last blamed may have returned long ago, and then starts no stack. */
void oct_checked_report(enum oct_error error, const void *address, const char *words)
{
    bool is_blamed = oct_blamed && STACK_OF(oct_blamed, 2)->depth == 2;
    struct explanation wild;
    struct facts facts;
    bool is_wild = !find_facts(address, &facts) && error == OCT_ERROR_INVALID_FREE &&
                   oct_wild_explain_argument(address, &wild);

    if (is_wild)
        facts_of(&wild.source, &facts);
    oct_print_lock();
    compose(oct_error_name(error), address, "%s%s%s", words, is_wild ? "; it is " : "",
            is_wild ? wild.words : "");
    conclude(error, address, &facts, is_blamed ? oct_blamed : CALLER);
}
