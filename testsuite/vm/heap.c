/* See heap.h. */
#include "heap.h"

#include <inttypes.h>
#include <stdio.h>

struct pool block_pool = {.record_size = sizeof(struct block)};
struct pool zone_pool = {.record_size = sizeof(struct zone)};

struct name_text name_text(const struct name *name)
{
    struct name_text result;
    const char *word = name->word;
    uint32_t first = name->indices[0], second = name->indices[1];
    if (second)
        snprintf(result.text, sizeof result.text, "%.*s[%" PRIu32 ",%" PRIu32 "]", LONGEST_WORD,
                 word, first - 1, second - 1);
    else if (first)
        snprintf(result.text, sizeof result.text, "%.*s[%" PRIu32 "]", LONGEST_WORD, word,
                 first - 1);
    else
        snprintf(result.text, sizeof result.text, "%.*s", LONGEST_WORD, word);
    return result;
}
