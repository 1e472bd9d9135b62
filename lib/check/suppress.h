/* Suppressions: rules that name the reports to drop. doc/checking.md has the file's format. The
 * caller holds the print lock. */
#ifndef OCT_CHECK_SUPPRESS_H
#define OCT_CHECK_SUPPRESS_H

#include "scratch.h"
#include "stack/stack.h"

#define MOST_CONDITIONS 8

/* A report matches if its kind does, and each condition holds for some frame of its stacks. */
struct rule {
    const char *kind;
    size_t count;
    struct condition {
        bool is_module;
        const char *pattern;
    } conditions[MOST_CONDITIONS];
    unsigned met; /* the set of conditions that hold for the report at hand */
};

/* Reads the file that the suppress option names, unless it has been read, and says what is wrong
 * with it. Returns the rules, and sets `edition` to a number that changes with them. */
const struct scratch *oct_rules_load(unsigned *edition);

/* `*` matches any text, and `?` any byte. With `is_function`, the text may go on with "(". */
bool oct_pattern_matches(const char *pattern, const char *text, bool is_function);

/* `caught` may be NULL. */
bool oct_suppresses(const char *kind, uint32_t history, const struct stack_trace *caught);
bool oct_suppresses_leak(uint32_t history);

/* Adds to the open record the line that would suppress it. */
void oct_print_suppression(const char *kind, const struct stack_trace *stack);

#endif
