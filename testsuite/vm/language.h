/* The script language, one parsed line at a time. doc/vm.md defines it.
 *
 * Scripts and traces are stored, so every release reads every earlier version. Raise
 * LANGUAGE_VERSION with any addition, and never change what an existing line means. */
#ifndef LANGUAGE_H
#define LANGUAGE_H

#include <stdbool.h>
#include <stdint.h>

enum {
    LANGUAGE_VERSION = 1,
    LONGEST_WORD = 32,
    MOST_INDICES = 2,
    LARGEST_GROUP = 8,
    VARIABLE_COUNT = 26,
    COMPLAINT_SIZE = 256
};

enum opcode {
    OP_NOTHING,
    /* The machine's own */
    OP_VERSION,
    OP_TRACE,
    OP_SEED,
    OP_LET,
    OP_REPEAT,
    OP_END,
    OP_THREAD,
    OP_JOIN,
    /* Blocks */
    OP_ALLOC,
    OP_ZERO,
    OP_ALIGN,
    OP_NEAR,
    OP_GROUP,
    OP_RESIZE,
    OP_GROW,
    OP_FREE,
    OP_TOUCH,
    /* Handles */
    OP_HANDLE,
    OP_LOCK,
    OP_UNLOCK,
    OP_PURGEABLE,
    OP_UNPURGEABLE,
    OP_EMPTY,
    OP_REFILL,
    OP_COMPACT,
    OP_PURGE,
    /* Zones */
    OP_ZONE,
    OP_RESET,
    OP_DESTROY,
    OP_MERGE,
    /* Expectations */
    OP_EXPECT_RESULT,
    OP_EXPECT_SIZE,
    OP_EXPECT_TOGETHER,
    OP_EXPECT_APART,
    /* In no script: a block goes down with its zone. */
    OP_ABANDON
};

/* What an allocator's call came to. */
enum result {
    RESULT_OK,
    RESULT_NO_MEMORY,
    RESULT_LOCKED,
    RESULT_EMPTY,
    RESULT_OTHER, /* a code that no such call should give */
    RESULT_COUNT
};

extern const char *const result_names[RESULT_COUNT];

enum value_kind {
    VALUE_ABSENT,
    VALUE_FIXED,     /* low */
    VALUE_EVEN,      /* low..high */
    VALUE_MAGNITUDE, /* low~high */
    VALUE_VARIABLE   /* the variable, plus low, less high */
};

struct value {
    enum value_kind kind;
    unsigned variable;
    uint64_t low, high;
};

/* In lower case and padded with zeros; not terminated if it is as long as can be. */
struct word {
    char text[LONGEST_WORD];
    uint64_t sum; /* of the text, to start a hash from */
};

/* A name as written. It is absent if its word is empty. */
struct reference {
    struct word word;
    unsigned index_count;
    struct value indices[MOST_INDICES];
};

/* Names and values stand in the order of the line. A zone's values are its limit and its buffer. */
struct instruction {
    enum opcode opcode;
    unsigned name_count, value_count;
    int variable; /* of let and repeat, or -1 */
    bool no_free;
    enum result expected;
    uint64_t line;
    struct reference zone; /* after "in" */
    struct value values[LARGEST_GROUP];
    struct reference names[LARGEST_GROUP];
};

/* Fills in all but `line`. On a mistake, returns false and writes the cause in `complaint`. */
bool parse_line(const char *line, struct instruction *instruction, char complaint[COMPLAINT_SIZE]);

#endif
