/* The list of distinct errors. */
#include "tally.h"

#include "os/os.h"
#include "print.h"
#include "suppress.h"

#include <stdio.h>

struct distinct_error {
    const char *kind;
    const struct stack_trace *caught;
    uint32_t history;
    unsigned edition; /* of the suppressions */
    bool is_suppressed;
    size_t count;
    char message[160];
};

static struct scratch errors;

/* The child of a fork does not answer for its parent's errors. */
static struct distinct_error *own_errors(void)
{
    static long owner;
    long process = oct_os_process_id();

    if (owner != process)
        errors.count = 0;
    owner = process;
    return errors.items;
}

enum verdict oct_tally_error(const char *kind, const char *message, uint32_t history,
                             const struct stack_trace *caught)
{
    struct distinct_error *known = own_errors(), *error;
    unsigned edition;

    oct_rules_load(&edition);
    for (size_t i = 0; i < errors.count; i++) {
        error = &known[i];
        if (error->kind == kind && error->history == history && error->caught == caught &&
            error->edition == edition) {
            error->count++;
            return error->is_suppressed ? VERDICT_SUPPRESSED : VERDICT_REPEATED;
        }
    }

    bool is_suppressed = oct_suppresses(kind, history, caught);
    if ((error = oct_scratch_add(&errors, sizeof *error))) {
        *error = (struct distinct_error){kind, caught, history, edition, is_suppressed, 1, ""};
        snprintf(error->message, sizeof error->message, "%s", message);
    }
    return is_suppressed ? VERDICT_SUPPRESSED : VERDICT_NEW;
}

bool oct_tally_print_summary(void)
{
    const struct distinct_error *known = own_errors();
    size_t total = 0, distinct = 0, suppressed = 0;
    char headline[128];

    for (size_t i = 0; i < errors.count; i++) {
        *(known[i].is_suppressed ? &suppressed : &total) += known[i].count;
        distinct += !known[i].is_suppressed;
    }
    if (total == 0)
        return errors.failed;

    int start = snprintf(headline, sizeof headline, "octavo: summary: ");
    snprintf(headline + start, sizeof headline - (size_t)start,
             "%zu error%s, %zu distinct; %zu more suppressed", total, plural(total), distinct,
             suppressed);
    oct_print_open("summary", headline, headline + start);
    oct_print_process();
    oct_print_number("errors", total);
    oct_print_number("distinct", distinct);
    oct_print_number("suppressed", suppressed);
    for (size_t i = 0; i < errors.count; i++)
        if (!known[i].is_suppressed)
            oct_print_line("", "%zu x %s: %s", known[i].count, known[i].kind, known[i].message);
    oct_print_close();
    return true;
}
