/* Taking turns to print, and printing call stacks. */
#include "print.h"

#include "history.h"
#include "os/options.h"
#include "os/os.h"
#include "os/report.h"
#include "symbols.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define CAUGHT_DEPTH 16

/* The process whose thread is printing: the child of a fork must not wait for its parent's. */
static _Atomic pid_t printer;
static _Thread_local unsigned print_depth;
static int saved_errno, saved_cancel_state;

void oct_print_begin(void)
{
    if (print_depth++ > 0)
        return;
    for (unsigned attempts = 0; atomic_exchange(&printer, getpid()) == getpid(); attempts++)
        oct_os_yield(attempts);
    saved_errno = errno;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &saved_cancel_state);
}

void oct_print_end(void)
{
    if (print_depth == 1) {
        oct_symbols_close();
        pthread_setcancelstate(saved_cancel_state, NULL);
        errno = saved_errno;
        atomic_store(&printer, 0);
    }
    print_depth--;
}

/* What lies beyond main is libc's business. */
static void print_trace(const char *label, const struct trace *trace)
{
    for (size_t i = 0; i < trace->depth; i++) {
        for (const char *line = oct_symbols_describe(trace->frames[i]); *line; label = "") {
            size_t length = strcspn(line, "\n");

            oct_say("  %-10s %.*s", label, (int)length, line);
            if (strncmp(line, "main (", strlen("main (")) == 0)
                return;
            line += length + (line[length] != '\0');
        }
    }
}

void oct_print_history(uint32_t history)
{
    static const char *const labels[] = {
        [EVENT_ALLOCATED] = "allocated:", [EVENT_FREED] = "freed:", [EVENT_TOUCHED] = "touched:"};
    struct trace trace;

    for (size_t kind = 0; kind < LENGTH_OF(labels); kind++) {
        oct_history_trace(history, (enum event_kind)kind, &trace);
        print_trace(labels[kind], &trace);
    }
}

void oct_print_caught(const void *caller)
{
    struct trace trace;

    oct_trace_capture(&trace, caller, max_size(CAUGHT_DEPTH, load_relaxed(oct_options.stack)));
    print_trace("caught:", &trace);
}

void oct_name_zone(char *words, size_t room, const oct_zone *zone)
{
    if (is_default_zone(zone))
        snprintf(words, room, "the default zone");
    else if (zone->name)
        snprintf(words, room, "zone \"%.50s\"", zone->name);
    else
        snprintf(words, room, "zone %p", (const void *)zone);
}
