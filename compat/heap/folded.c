/* Folded stacks, "outer;inner BYTES", for flame-graph tools. */
#include "profile.h"

#include <inttypes.h>

static bool have_same_functions(const struct site *one, const struct site *other)
{
    for (size_t i = 0; one->depth == other->depth && i < one->depth; i++)
        if (one->frames[i]->function != other->frames[i]->function)
            return false;
    return one->depth == other->depth;
}

static void write_stack(FILE *out, const struct site *site)
{
    for (size_t i = 0; i < site->depth; i++) {
        if (i > 0)
            putc(';', out);
        for (const char *at = site->frames[i]->function; *at; at++)
            putc(*at == ';' ? ':' : *at, out);
    }
}

void write_folded(FILE *out, const struct profile *profile, enum moment moment)
{
    int64_t bytes = 0;

    for (size_t i = 0; i < profile->sites.count; i++) {
        const struct site *site = &profile->sites.items[i];

        bytes += site->amounts[moment].bytes;
        if (i + 1 < profile->sites.count && have_same_functions(site, site + 1))
            continue;
        if (bytes > 0) {
            write_stack(out, site);
            fprintf(out, " %" PRId64 "\n", bytes);
        }
        bytes = 0;
    }
}
