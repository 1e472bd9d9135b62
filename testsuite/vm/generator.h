/* Makes random programs that use the whole language, and holds them in a form that can shrink. */
#ifndef GENERATOR_H
#define GENERATOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

/* Each block and zone is named for the statement that makes it, and no name is used twice. So a
 * program stays valid when a statement is dropped along with those that need it. */
struct statement {
    char text[160];  /* an instruction, and perhaps an expectation on a second line */
    size_t needs[2]; /* earlier statements, or 0 */
};

/* Statement 0 is the version line. */
struct program {
    size_t length;
    struct statement *statements;
};

/* Fills in a program whose length is set, and whose statements have room. In a tight heap
 * it expects no request to succeed. */
void generate(struct program *program, uint64_t seed, bool tight_heap);

#endif
