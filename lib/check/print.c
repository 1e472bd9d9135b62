/* The two forms of a record. Each goes out in one write if it fits the buffer, so that the records
 * of processes that share a log do not mix. */
#include "print.h"

#include "base/check_hooks.h"
#include "os/os.h"
#include "os/output.h"
#include "stack/symbols.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define LONGEST_FRAME 400

struct output {
    char *start;
    size_t used, room;
};

static char record_text[64 * KIB];
static struct output record = {record_text, 0, sizeof record_text};

/* The process whose thread is printing: the child of a fork must not wait for its parent's. */
static atomic_long printer;
static int saved_errno, saved_cancel_state;

void oct_print_lock(void)
{
    if (oct_thread.print_depth++ > 0)
        return;
    for (unsigned tries = 0; atomic_exchange(&printer, oct_os_process_id()) == oct_os_process_id();
         tries++)
        oct_os_yield(tries);
    record.used = 0;
    saved_errno = errno;
    saved_cancel_state = oct_os_hold_cancellation();
}

void oct_print_unlock(void)
{
    ASSERT(oct_thread.print_depth > 0);
    if (oct_thread.print_depth == 1) {
        oct_symbols_close();
        oct_os_restore_cancellation(saved_cancel_state);
        errno = saved_errno;
        atomic_store(&printer, 0);
    }
    oct_thread.print_depth--;
}

bool oct_is_printing(void)
{
    return oct_thread.print_depth > 0;
}

static void flush(struct output *buffer)
{
    oct_os_write(buffer->start, buffer->used);
    buffer->used = 0;
}

static void put_char(struct output *buffer, char c)
{
    if (buffer->used == buffer->room)
        flush(buffer);
    buffer->start[buffer->used++] = c;
}

static void put(struct output *buffer, const char *text)
{
    while (*text)
        put_char(buffer, *text++);
}

/* The length of the well-formed UTF-8 sequence that `text` starts with, or 0. */
static size_t sequence_length(const unsigned char *text)
{
    size_t length = *text < 0xC2 || *text > 0xF4 ? 0 : *text < 0xE0 ? 2 : *text < 0xF0 ? 3 : 4;
    unsigned least = *text == 0xE0 ? 0xA0 : *text == 0xF0 ? 0x90 : 0x80;
    unsigned most = *text == 0xED ? 0x9F : *text == 0xF4 ? 0x8F : 0xBF;

    for (size_t i = 1; i < length; i++, least = 0x80, most = 0xBF)
        if (text[i] < least || text[i] > most)
            return 0;
    return length;
}

/* A byte that is not UTF-8 is taken for Latin-1. */
static void put_quoted(struct output *buffer, const char *string)
{
    put_char(buffer, '"');
    for (const unsigned char *at = (const unsigned char *)string; *at;) {
        size_t length = *at < ' ' ? 0 : *at < 0x80 ? 1 : sequence_length(at);
        char escape[8];

        if (*at == '"' || *at == '\\')
            put_char(buffer, '\\');
        if (length == 0) {
            snprintf(escape, sizeof escape, "\\u%04x", *at++);
            put(buffer, escape);
        }
        for (; length > 0; length--)
            put_char(buffer, (char)*at++);
    }
    put_char(buffer, '"');
}

static void put_name(struct output *buffer, const char *name)
{
    put_char(buffer, ',');
    put_quoted(buffer, name);
    put_char(buffer, ':');
}

static void put_number(struct output *buffer, const char *name, size_t number)
{
    char digits[24];

    snprintf(digits, sizeof digits, "%zu", number);
    put_name(buffer, name);
    put(buffer, digits);
}

static void open_object(struct output *buffer, const char *kind, const char *message)
{
    put(buffer, "{\"kind\":");
    put_quoted(buffer, kind);
    put_name(buffer, "message");
    put_quoted(buffer, message);
    put_number(buffer, "pid", (size_t)oct_os_process_id());
    put_name(buffer, "program");
    put_quoted(buffer, oct_os_program_name());
}

void oct_checked_say_as_json(const char *line)
{
    char text[512];
    struct output buffer = {text, 0, sizeof text};

    open_object(&buffer, "note", line);
    put(&buffer, "}\n");
    flush(&buffer);
}

void oct_print_open(const char *kind, const char *headline, const char *message)
{
    ASSERT(oct_is_printing());
    if (prints_json()) {
        open_object(&record, kind, message);
    } else {
        put(&record, headline);
        put_char(&record, '\n');
    }
}

void oct_print_close(void)
{
    if (prints_json())
        put(&record, "}\n");
    flush(&record);
}

void oct_print_line(const char *label, const char *format, ...)
{
    static char line[KIB];
    va_list arguments;

    if (prints_json())
        return;

    int indent =
        snprintf(line, sizeof line, "  %s%-*s ", label, 10 - (int)strlen(label), *label ? ":" : "");
    va_start(arguments, format);
    vsnprintf(line + indent, sizeof line - (size_t)indent, format, arguments);
    va_end(arguments);
    put(&record, line);
    put_char(&record, '\n');
}

void oct_print_string(const char *name, const char *string)
{
    if (prints_json() && string) {
        put_name(&record, name);
        put_quoted(&record, string);
    }
}

void oct_print_number(const char *name, size_t number)
{
    if (prints_json())
        put_number(&record, name, number);
}

void oct_print_pointer(const char *name, const void *address)
{
    char digits[24];

    snprintf(digits, sizeof digits, "0x%" PRIxPTR, (uintptr_t)address);
    oct_print_string(name, digits);
}

void oct_print_process(void)
{
    oct_print_line("process", "%ld, %s", oct_os_process_id(), oct_os_program_name());
}

static void print_frame(const char *label, bool is_first, const struct symbol *symbol,
                        uint64_t frame)
{
    static char text[LONGEST_FRAME];
    const struct module *module = frame_module(frame);

    if (!prints_json()) {
        oct_symbol_format(text, sizeof text, symbol, module, frame_offset(frame));
        oct_print_line(is_first ? label : "", "%s", text);
        return;
    }
    snprintf(text, sizeof text, "%s{\"offset\":\"0x%" PRIx64 "\"", is_first ? "" : ",",
             frame_offset(frame));
    put(&record, text);
    oct_print_string("module", module ? module->path : NULL);
    oct_print_string("function", symbol->function);
    oct_print_string("file", symbol->file);
    if (symbol->file)
        oct_print_number("line", symbol->line);
    put_char(&record, '}');
}

/* What lies beyond main is libc's business. */
static void print_frames(const char *label, const struct stack_trace *stack)
{
    for (size_t i = 0; i < stack->depth; i++) {
        const struct symbol *symbols;
        uint64_t frame = stack->frames[i];
        size_t count = oct_symbols_find(frame_module(frame), frame_offset(frame), &symbols);

        for (size_t k = 0; k < count; k++) {
            print_frame(label, i + k == 0, &symbols[k], frame);
            if (symbols[k].function && strcmp(symbols[k].function, "main") == 0)
                return;
        }
    }
}

void oct_print_stack(const char *label, const struct stack_trace *stack)
{
    if (!stack)
        return;
    if (prints_json()) {
        put_name(&record, label);
        put_char(&record, '[');
    }
    print_frames(label, stack);
    if (prints_json())
        put_char(&record, ']');
}

void oct_print_history(uint32_t history)
{
    oct_print_stack("allocated", history_stack(history, EVENT_ALLOCATED));
    oct_print_stack("freed", history_stack(history, EVENT_FREED));
    oct_print_stack("touched", history_stack(history, EVENT_TOUCHED));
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
