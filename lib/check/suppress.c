/* Matching reports against the suppressions, and wording a new one. */
#include "suppress.h"

#include "print.h"
#include "stack/symbols.h"

#include <stdio.h>
#include <string.h>

#define LONGEST_NAME     100 /* of a function in a suggested line */
#define SUGGESTED_FRAMES 2   /* the first alone is often a wrapper such as xmalloc */

/* After a mismatch only the last star is tried further, so the time is at most quadratic. */
bool oct_pattern_matches(const char *pattern, const char *text, bool is_function)
{
    const char *after_star = NULL, *resume = NULL;

    while (*pattern || (*text && !(is_function && *text == '('))) {
        if (*pattern == '*') {
            after_star = ++pattern;
            resume = text;
        } else if (*text && (*pattern == *text || *pattern == '?')) {
            pattern++, text++;
        } else if (after_star && *resume) {
            pattern = after_star;
            text = ++resume;
        } else {
            return false;
        }
    }
    return true;
}

static const char *file_name(const struct module *module)
{
    const char *slash = strrchr(module->path, '/');

    return slash ? slash + 1 : module->path;
}

/* A set of the rule's conditions. */
static unsigned met_by_frame(const struct rule *rule, const struct module *module,
                             const struct symbol *symbols, size_t count)
{
    unsigned met = 0;

    for (size_t i = 0; i < rule->count; i++) {
        const char *pattern = rule->conditions[i].pattern;

        if (rule->conditions[i].is_module && module &&
            oct_pattern_matches(pattern, strchr(pattern, '/') ? module->path : file_name(module),
                                false))
            met |= 1U << i;
        for (size_t k = 0; k < count && !rule->conditions[i].is_module; k++)
            if (symbols[k].function && oct_pattern_matches(pattern, symbols[k].function, true))
                met |= 1U << i;
    }
    return met;
}

static bool names_functions(const struct rule *rule)
{
    for (size_t i = 0; i < rule->count; i++)
        if (!rule->conditions[i].is_module)
            return true;
    return false;
}

/* Each frame's names are looked up once at most, and serve all the rules. */
static void try_stack(const struct scratch *rules, const char *kind,
                      const struct stack_trace *stack)
{
    for (size_t i = 0; stack && i < stack->depth; i++) {
        const struct module *module = frame_module(stack->frames[i]);
        const struct symbol *symbols = NULL;
        size_t count = 0;

        for (struct rule *rule = rules->items, *end = rule + rules->count; rule < end; rule++) {
            if (!oct_pattern_matches(rule->kind, kind, false))
                continue;
            if (!symbols && names_functions(rule))
                count = oct_symbols_find(module, frame_offset(stack->frames[i]), &symbols);
            rule->met |= met_by_frame(rule, module, symbols, count);
        }
    }
}

bool oct_suppresses(const char *kind, uint32_t history, const struct stack_trace *caught)
{
    unsigned edition;
    const struct scratch *rules = oct_rules_load(&edition);
    bool matches = false;

    if (rules->count == 0)
        return false;
    try_stack(rules, kind, caught);
    try_stack(rules, kind, history_stack(history, EVENT_ALLOCATED));
    try_stack(rules, kind, history_stack(history, EVENT_FREED));
    for (struct rule *rule = rules->items, *end = rule + rules->count; rule < end; rule++) {
        matches |=
            rule->met == (1U << rule->count) - 1 && oct_pattern_matches(rule->kind, kind, false);
        rule->met = 0;
    }
    return matches;
}

/* Many blocks share a history, so each verdict is kept as an event. */
bool oct_suppresses_leak(uint32_t history)
{
    unsigned edition;

    if (oct_rules_load(&edition)->count == 0 ||
        oct_history_exists(history, EVENT_VERDICT, 2 * (uintptr_t)edition))
        return false;
    if (oct_history_exists(history, EVENT_VERDICT, 2 * (uintptr_t)edition + 1))
        return true;

    bool verdict = oct_suppresses("leak", history, NULL);
    oct_history_add(history, EVENT_VERDICT, 2 * (uintptr_t)edition + verdict);
    return verdict;
}

/* A line that named one of these would hide the errors of all its callers. */
static bool is_common(const struct module *module, const char *function)
{
    static const char *const modules[] = {"libc.so*",   "libstdc++*", "libc++*",
                                          "liboctavo*", "ld-*",       "libpthread*"};
    static const char *const functions[] = {"*std::*", "*__gnu_cxx::*", "operator new*",
                                            "operator delete*", "_start"};
    char name[LONGEST_NAME];

    for (size_t i = 0; i < LENGTH_OF(modules); i++)
        if (oct_pattern_matches(modules[i], file_name(module), false))
            return true;
    if (!function)
        return false;
    snprintf(name, sizeof name, "%.*s", (int)strcspn(function, "<("), function);
    for (size_t i = 0; i < LENGTH_OF(functions); i++)
        if (oct_pattern_matches(functions[i], name, false))
            return true;
    return false;
}

/* A C++ name up to its parameters, or as much of it as a line can carry. */
static int format_function(char *to, size_t room, const char *name)
{
    size_t length = 1;

    while (name[length] && !(name[length] == '(' && !strchr(": <", name[length - 1])))
        length++;

    size_t kept = min_size(min_size(length, LONGEST_NAME), strcspn(name, "#\"'"));
    return snprintf(to, room, " function=%.*s%s", (int)kept, name, kept < length ? "*" : "");
}

void oct_print_suppression(const char *kind, const struct stack_trace *stack)
{
    static char line[SUGGESTED_FRAMES * (LONGEST_NAME + 20) + 20];
    const struct module *unnamed = NULL; /* the best module to name, if no function will do */
    size_t used = (size_t)snprintf(line, sizeof line, "%s", kind), named = 0;
    bool is_own_unnamed = false, is_past_main = false;

    for (size_t i = 0; stack && i < stack->depth && named < SUGGESTED_FRAMES && !is_past_main;
         i++) {
        const struct module *module = frame_module(stack->frames[i]);
        const struct symbol *symbol;

        if (!module)
            continue;

        size_t count = oct_symbols_find(module, frame_offset(stack->frames[i]), &symbol);
        if (!unnamed || (!is_own_unnamed && !is_common(module, NULL))) {
            unnamed = module;
            is_own_unnamed = !is_common(module, NULL);
        }
        for (; count > 0 && named < SUGGESTED_FRAMES; count--, symbol++) {
            if (!symbol->function || !*symbol->function || is_common(module, symbol->function))
                continue;
            used += (size_t)format_function(line + used, sizeof line - used, symbol->function);
            named++;
            is_past_main |= strcmp(symbol->function, "main") == 0;
        }
    }
    if (named == 0 && unnamed)
        snprintf(line + used, sizeof line - used, " module=%.200s", file_name(unnamed));
    oct_print_line("suppress", "%s", line);
    oct_print_string("suppress", line);
}
