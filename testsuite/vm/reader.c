/* See reader.h. The unread bytes lie from `next` to `end`, and a NUL follows them. */
#include "reader.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

void reader_start(struct reader *reader, int file)
{
    reader->file = file;
    reader->drained = reader->after_return = false;
    reader->line = reader->bytes_read = 0;
    reader->next = reader->end = reader->buffer;
    *reader->end = '\0';
}

/* Turns each CRLF and CR into LF, and returns the new end. A CRLF may straddle two reads. */
static char *unify_endings(struct reader *reader, char *text, char *end)
{
    if (!reader->after_return && !memchr(text, '\r', (size_t)(end - text)))
        return end;
    char *unified = text;
    for (; text < end; text++) {
        bool is_second_half = *text == '\n' && reader->after_return;
        reader->after_return = *text == '\r';
        if (!is_second_half)
            *unified++ = (char)(reader->after_return ? '\n' : *text);
    }
    return unified;
}

static bool refill(struct reader *reader)
{
    size_t kept = (size_t)(reader->end - reader->next);
    memmove(reader->buffer, reader->next, kept);
    ssize_t length = 0;
    do
        length = read(reader->file, reader->buffer + kept, READER_BUFFER - kept);
    while (length < 0 && errno == EINTR);
    if (length < 0) {
        reader->error = errno;
        return false;
    }
    reader->drained = length == 0;
    reader->bytes_read += (uint64_t)length;
    reader->next = reader->buffer;
    reader->end = unify_endings(reader, reader->buffer + kept, reader->buffer + kept + length);
    *reader->end = '\0';
    return true;
}

static bool has_utf16_mark(const char *text)
{
    return (text[0] == '\xff' && text[1] == '\xfe') || (text[0] == '\xfe' && text[1] == '\xff');
}

static const char *past_utf8_mark(const char *text)
{
    return text[0] == '\xef' && text[1] == '\xbb' && text[2] == '\xbf' ? text + 3 : text;
}

enum reading reader_next(struct reader *reader, const char **line)
{
    reader->line++;
    for (;;) {
        char *start = reader->next;
        char *stop = start + strcspn(start, "\n");
        if (reader->line == 1 && has_utf16_mark(start))
            return READ_UTF16;
        if (stop - start > LONGEST_LINE)
            return READ_LONG_LINE;

        *line = past_utf8_mark(start);
        if (stop < reader->end) {
            if (*stop == '\0')
                return READ_BINARY;
            reader->next = stop + 1;
            *stop = '\0';
            return READ_LINE;
        }
        if (reader->drained) {
            reader->next = stop;
            return stop > start ? READ_UNENDED_LINE : READ_END;
        }
        if (!refill(reader))
            return READ_ERROR;
    }
}
