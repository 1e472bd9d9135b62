/* Splits a stream into lines, in constant memory. A line ends in LF, CRLF or CR. */
#ifndef READER_H
#define READER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define LONGEST_LINE 4096

enum {
    READER_BUFFER = 64 * 1024
};

enum reading {
    READ_LINE,
    READ_UNENDED_LINE, /* the last, with nothing to end it */
    READ_END,
    READ_LONG_LINE,
    READ_BINARY,
    READ_UTF16,
    READ_ERROR
};

struct reader {
    int file;
    int error; /* the errno of a READ_ERROR */
    bool drained, after_return;
    uint64_t line, bytes_read;
    char *next, *end;
    char buffer[READER_BUFFER + 1];
};

void reader_start(struct reader *reader, int file);

/* Points `line` at the next line, without its ending or a byte-order mark, until the next call. */
enum reading reader_next(struct reader *reader, const char **line);

#endif
