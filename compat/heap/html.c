/* The page: page.html, with the profile as JSON in place of its DATA line. */
#include "profile.h"

#include <inttypes.h>
#include <string.h>

static const char *const page[] = {
#include "compat/heap/page.inc"
};

/* With every '<' escaped, no text can end the script element. Texts have no control characters. */
static void write_string(FILE *out, const char *text)
{
    putc('"', out);
    for (; *text; text++) {
        if (strchr("\"\\<", *text))
            fprintf(out, "\\u%04x", (unsigned)*text);
        else
            putc(*text, out);
    }
    putc('"', out);
}

static void write_origin(FILE *out, const struct profile *profile)
{
    fputs("{\"program\":", out);
    write_string(out, profile->program);
    fputs(",\"reason\":", out);
    write_string(out, profile->reason);
    fprintf(out,
            ",\"pid\":%" PRId64 ",\"rate\":%" PRId64 ",\"time\":%" PRId64 ",\"peakTime\":%" PRId64
            "}",
            profile->pid, profile->rate, profile->milliseconds, profile->peak_milliseconds);
}

/* [zone, holder, amounts, how many frames the site before has too, the other frames] */
static void write_site(FILE *out, const struct site *site, const struct site *before)
{
    size_t shared = 0;

    while (before && shared < min_size(site->depth, before->depth) &&
           site->frames[shared] == before->frames[shared])
        shared++;
    fputs(before ? ",\n[" : "[", out);
    write_string(out, site->zone);
    fprintf(out, ",%zu,[", site->holder);
    for (size_t i = 0; i < MOMENT_COUNT; i++)
        fprintf(out, "%s[%" PRId64 ",%" PRId64 "]", i ? "," : "", site->amounts[i].bytes,
                site->amounts[i].blocks);
    fprintf(out, "],%zu,[", shared);
    for (size_t i = shared; i < site->depth; i++)
        fprintf(out, "%s%zu", i > shared ? "," : "", site->frames[i]->number);
    fputs("]]", out);
}

static void write_data(FILE *out, const struct profile *profile, enum moment moment)
{
    fprintf(out, "{\"moment\":%d,\"origin\":", (int)moment);
    write_origin(out, profile);
    if (profile->base) {
        fputs(",\"base\":", out);
        write_origin(out, profile->base);
    }
    fputs(",\n\"points\":[", out);
    for (size_t i = 0; i < profile->points.count; i++)
        fprintf(out, "%s[%" PRId64 ",%" PRId64 "]", i ? "," : "",
                profile->points.items[i].milliseconds, profile->points.items[i].bytes);
    fputs("],\n\"frames\":[", out);
    for (size_t i = 0; i < frame_count(); i++) {
        fputs(i ? ",\n[" : "[", out);
        write_string(out, frame_numbered(i)->function);
        putc(',', out);
        write_string(out, frame_numbered(i)->label);
        fprintf(out, ",%d]", frame_numbered(i)->is_wrapper);
    }
    fputs("],\n\"sites\":[", out);
    for (size_t i = 0; i < profile->sites.count; i++)
        write_site(out, &profile->sites.items[i], i ? &profile->sites.items[i - 1] : NULL);
    fputs("]}\n", out);
}

void write_html(FILE *out, const struct profile *profile, enum moment moment)
{
    for (size_t i = 0; i < LENGTH_OF(page); i++) {
        if (strcmp(page[i], "DATA") == 0)
            write_data(out, profile, moment);
        else
            fprintf(out, "%s\n", page[i]);
    }
}
