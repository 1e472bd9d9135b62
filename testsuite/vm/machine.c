/* Reads a script and follows its repeats. A line is forgotten once it has run; only the lines of a
 * repeat block are held, until its outermost `end`. */
#include "machine.h"

#include "executor.h"
#include "failure.h"
#include "meter.h"
#include "model.h"
#include "planner.h"
#include "progress.h"
#include "reader.h"
#include "settings.h"
#include "threads.h"
#include "values.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

enum {
    LOOKAHEAD = 32,
    DEEPEST_REPEAT = 32,
    LONGEST_REPEAT = 50000,
    STEPS_BETWEEN_PROGRESS = 1024
};

struct held_line {
    struct instruction instruction;
    size_t end; /* of a repeat: the index past its last line */
};

static struct reader *reader;
static struct instruction *ahead;
static uint64_t file_size;
static struct array held;
static size_t open_repeats[DEEPEST_REPEAT], depth;

static struct {
    uint64_t line, pass, passes;
} outermost;

/* ---- Running ---- */

static void show_progress(void)
{
    double millions = (double)meter.instructions / 1e6;
    if (held.count)
        progress_show("%.1f million instructions; %.0f%% of the repeat at line %" PRIu64, millions,
                      100 * (double)outermost.pass / (double)outermost.passes, outermost.line);
    else if (file_size)
        progress_show("%.1f million instructions; %.0f%% of the file", millions,
                      100 * (double)reader->bytes_read / (double)file_size);
    else
        progress_show("%.1f million instructions", millions);
}

static int thread_number(const struct instruction *instruction)
{
    uint64_t number = value_of(&instruction->values[0]);
    if (number >= MOST_THREADS)
        MISTAKE("threads are numbered from 0 to %d", MOST_THREADS - 1);
    return (int)number;
}

static void end_process(void)
{
    executor_use_thread(0);
    plan_clearance();
    for (int thread = 1; thread < MOST_THREADS; thread++)
        executor_join_thread(thread);
}

static void step(const struct instruction *instruction)
{
    switch (instruction->opcode) {
    case OP_NOTHING:
    case OP_VERSION:
        return;
    case OP_TRACE:
        end_process();
        meter.is_trace = true;
        break;
    case OP_SEED:
        values_seed(value_of(&instruction->values[0]));
        break;
    case OP_LET:
        values_set(instruction->variable, value_of(&instruction->values[0]));
        break;
    case OP_THREAD:
        executor_use_thread(thread_number(instruction));
        break;
    case OP_JOIN:
        executor_join_thread(thread_number(instruction));
        break;
    default:
        plan(instruction);
    }
    if (++meter.instructions % STEPS_BETWEEN_PROGRESS == 0)
        show_progress();
}

/* Runs the held line at `index`, and returns the index of the one after it. */
static size_t run_held(size_t index)
{
    const struct held_line *line = (struct held_line *)held.items + index;
    const struct instruction *instruction = &line->instruction;
    place.line = instruction->line;
    if (instruction->opcode != OP_REPEAT) {
        step(instruction);
        return index + 1;
    }
    uint64_t passes = value_of(&instruction->values[0]);
    for (uint64_t pass = 0; pass < passes && index + 1 < line->end; pass++) {
        if (index == 0) {
            outermost.line = instruction->line;
            outermost.pass = pass;
            outermost.passes = passes;
        }
        if (instruction->variable >= 0)
            values_set(instruction->variable, pass);
        for (size_t next = index + 1; next < line->end;)
            next = run_held(next);
    }
    return line->end;
}

/* ---- Reading ---- */

static void hold(const struct instruction *instruction)
{
    if (held.count == LONGEST_REPEAT)
        MISTAKE("a repeat block holds at most %d instructions", LONGEST_REPEAT);
    if (instruction->opcode == OP_REPEAT) {
        if (depth == DEEPEST_REPEAT)
            MISTAKE("repeat blocks nest at most %d deep", DEEPEST_REPEAT);
        open_repeats[depth++] = held.count;
    }
    struct held_line *line = array_append(&held, sizeof *line);
    line->instruction = *instruction;
}

static struct held_line *innermost_repeat(void)
{
    return (struct held_line *)held.items + open_repeats[depth - 1];
}

static void end_repeat(void)
{
    if (depth == 0)
        MISTAKE("this end has no repeat");
    innermost_repeat()->end = held.count;
    if (--depth == 0) {
        run_held(0);
        held.count = 0;
    }
}

static void take(const struct instruction *instruction)
{
    place.line = instruction->line;
    if (instruction->opcode == OP_END)
        end_repeat();
    else if (depth == 0 && instruction->opcode != OP_REPEAT)
        step(instruction);
    else if (instruction->opcode != OP_NOTHING)
        hold(instruction);
}

static void take_line(const char *line)
{
    char complaint[COMPLAINT_SIZE];
    if (!parse_line(line, ahead, complaint))
        MISTAKE("%s", complaint);
    ahead->line = reader->line;
    take(ahead);
}

/* Takes lines, a handful at a time, until the reader gives something else or one has a mistake. */
static enum reading take_sound_lines(const char **line)
{
    char complaint[COMPLAINT_SIZE];
    enum reading reading = READ_LINE;
    for (size_t count = LOOKAHEAD; count == LOOKAHEAD;) {
        for (count = 0; count < LOOKAHEAD; count++) {
            reading = reader_next(reader, line);
            if (reading != READ_LINE || !parse_line(*line, &ahead[count], complaint))
                break;
            ahead[count].line = reader->line;
            prefetch_bucket(&ahead[count]);
        }
        for (size_t i = 0; i < count; i++)
            prefetch_block(&ahead[i]);
        for (size_t i = 0; i < count; i++)
            take(&ahead[i]);
    }
    return reading;
}

/* A crash can leave a trace with half a line, or with zeros, at its end. */
static void run_lines(void)
{
    const char *line = NULL;
    enum reading reading = take_sound_lines(&line);
    place.line = reader->line;
    if (meter.is_trace && (reading == READ_UNENDED_LINE || reading == READ_BINARY))
        meter.is_cut_short = true;
    else if (reading == READ_LINE || reading == READ_UNENDED_LINE)
        take_line(line);
    else if (reading == READ_BINARY)
        MISTAKE("this line holds a zero byte; a script is plain text, in ASCII or UTF-8");
    else if (reading == READ_UTF16)
        MISTAKE("this file is in UTF-16; save it as UTF-8");
    else if (reading == READ_LONG_LINE)
        MISTAKE("this line is longer than %d bytes", LONGEST_LINE);
    else if (reading == READ_ERROR)
        MISTAKE("cannot read: %s", strerror(reader->error));
    if (depth > 0) {
        place.line = innermost_repeat()->instruction.line;
        MISTAKE("this repeat has no end");
    }
}

void machine_run(int file, const char *name)
{
    struct stat status;
    if (fstat(file, &status) == 0 && S_ISREG(status.st_mode))
        file_size = (uint64_t)status.st_size;
    place.script = name;
    reader = store_take(sizeof *reader);
    ahead = store_take(LOOKAHEAD * sizeof *ahead);
    reader_start(reader, file);
    values_seed(settings.seed);
    executor_start();
    run_lines();
    executor_flush();
    meter_stop();
    progress_clear();
}

void machine_clear_up(void)
{
    place.line = 0;
    end_process();
    if (settings.api->stop)
        settings.api->stop();
    model_audit();
}
