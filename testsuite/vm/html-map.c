/* The map of segments: a grid of cells in address order, each filled from the bottom with the
 * colours of the zones that have live bytes in it. It is drawn from the survey, not from the
 * allocator's records, so it works for any allocator. */
#include "html.h"

#include "figures.h"

#include <inttypes.h>
#include <octavo.h>
#include <stdlib.h>

enum {
    FEWEST_COLUMNS = 32,
    MOST_COLUMNS = 64,
    MOST_CELLS = 48 * MOST_COLUMNS,
    LONGEST_GAP = 16, /* more empty cells than this are left out */

    /* The colours: no zone, the largest zones, and all the other zones. */
    NO_ZONE = 0,
    OTHER_ZONES = 8,
    COLOURS
};

struct cell {
    bool is_gap;
    uintptr_t number; /* its address, divided by the size of a cell */
    size_t bytes[COLOURS];
};

static struct cell *cells;
static size_t cell_count, cell_size;
static size_t columns, pitch, side;
static size_t label_of_colour[OTHER_ZONES];

/* ---- Colours ---- */

static const struct label *label_at(size_t index)
{
    return (struct label *)meter.survey.labels.items + index;
}

static unsigned colour_of(size_t label)
{
    unsigned colour = NO_ZONE;
    while (colour < OTHER_ZONES && label_of_colour[colour] != label)
        colour++;
    return colour;
}

static void choose_colours(void)
{
    for (unsigned colour = NO_ZONE + 1; colour < OTHER_ZONES; colour++) {
        size_t best = 0;
        for (size_t i = 1; i < meter.survey.labels.count; i++)
            if (colour_of(i) == OTHER_ZONES &&
                (!best || label_at(i)->bytes > label_at(best)->bytes))
                best = i;
        label_of_colour[colour] = best;
    }
}

static void name_colour(FILE *out, unsigned colour)
{
    if (colour == NO_ZONE || colour == OTHER_ZONES)
        fputs(colour == NO_ZONE ? "no zone" : "other zones", out);
    else
        html_text(out, name_text(&label_at(label_of_colour[colour])->name).text);
}

static void legend(FILE *out)
{
    uint64_t bytes[COLOURS] = {0};
    for (size_t i = 0; i < meter.survey.labels.count; i++)
        bytes[colour_of(i)] += label_at(i)->bytes;
    fputs("<ul>", out);
    for (unsigned colour = 0; colour < COLOURS; colour++) {
        if (bytes[colour] == 0)
            continue;
        fprintf(out, "<li class=\"c%u\">", colour);
        name_colour(out, colour);
        fprintf(out, ": %s</li>", BYTES(bytes[colour]));
    }
    fputs("<li class=\"well\">free or wasted</li></ul>\n", out);
}

/* ---- Cells ---- */

static int by_address(const void *one, const void *other)
{
    uintptr_t left = ((const struct piece *)one)->start;
    uintptr_t right = ((const struct piece *)other)->start;
    return (left > right) - (left < right);
}

/* Extends the map as far as that cell. Returns NULL if the map is full. */
static struct cell *cell_numbered(uintptr_t number)
{
    uintptr_t next = cell_count ? cells[cell_count - 1].number + 1 : number;
    if (cell_count + LONGEST_GAP + 1 > MOST_CELLS)
        return NULL;
    if (number > next && number - next > LONGEST_GAP) {
        cells[cell_count++] = (struct cell){.is_gap = true};
        next = number;
    }
    for (; next <= number; next++)
        cells[cell_count++] = (struct cell){.number = next};
    return &cells[cell_count - 1];
}

static bool fill_cells(const struct piece *pieces, size_t count)
{
    cell_count = 0;
    for (const struct piece *piece = pieces; piece < pieces + count; piece++) {
        uintptr_t at = piece->start;
        size_t left = piece->size;
        do {
            struct cell *cell = cell_numbered(at / cell_size);
            if (!cell)
                return false;
            size_t room = cell_size - at % cell_size, part = left < room ? left : room;
            cell->bytes[colour_of(piece->label)] += part;
            at += part;
            left -= part;
        } while (left > 0);
    }
    return true;
}

/* ---- Drawing ---- */

static size_t left_of(size_t index)
{
    return index % columns * pitch + 1;
}

static size_t top_of(size_t index)
{
    return index / columns * pitch + 1;
}

static size_t bytes_below(const struct cell *cell, unsigned colour)
{
    size_t sum = 0;
    for (unsigned i = 0; i < colour; i++)
        sum += cell->bytes[i];
    return sum;
}

static void draw_wells(FILE *out)
{
    fputs("<path class=\"well\" d=\"", out);
    for (size_t i = 0; i < cell_count; i++)
        if (!cells[i].is_gap)
            fprintf(out, "M%zu %zuh%zuv%zuh-%zuz", left_of(i), top_of(i), side, side, side);
    fputs("\"/>\n", out);
}

/* The least share is drawn thick enough to see: one small block can pin a segment. */
static void draw_colour(FILE *out, unsigned colour)
{
    fprintf(out, "<path class=\"c%u\" d=\"", colour);
    for (size_t i = 0; i < cell_count; i++) {
        double depth = (double)side * (1 - ratio(bytes_below(&cells[i], colour), cell_size));
        double height = (double)side * ratio(cells[i].bytes[colour], cell_size);
        if (height > 0)
            fprintf(out, "M%zu %.1fh%zuv-%.1fh-%zuz", left_of(i), (double)top_of(i) + depth, side,
                    height > 1 ? height : 1, side);
    }
    fputs("\"/>\n", out);
}

static void describe_cell(FILE *out, size_t index)
{
    const struct cell *cell = &cells[index];
    if (cell->is_gap) {
        fprintf(out,
                "<text x=\"%zu\" y=\"%zu\" text-anchor=\"middle\">&#8230;<title>%s with no live "
                "block</title></text>\n",
                left_of(index) + side / 2, top_of(index) + side / 2 + 1,
                BYTES((cell[1].number - cell[-1].number - 1) * cell_size));
        return;
    }
    fprintf(out, "<rect x=\"%zu\" y=\"%zu\" width=\"%zu\" height=\"%zu\">", left_of(index),
            top_of(index), side, side);
    fprintf(out, "<title>%#" PRIxPTR ": %.0f%% full", cell->number * cell_size,
            100 * ratio(bytes_below(cell, COLOURS), cell_size));
    for (unsigned colour = 0; colour < COLOURS; colour++) {
        if (cell->bytes[colour] == 0)
            continue;
        fputc('\n', out);
        name_colour(out, colour);
        fprintf(out, ": %s", BYTES(cell->bytes[colour]));
    }
    fputs("</title></rect>\n", out);
}

void html_segment_map(FILE *out)
{
    struct array *pieces = &meter.survey.pieces;
    qsort(pieces->items, pieces->count, sizeof(struct piece), by_address);
    choose_colours();
    cells = store_take(MOST_CELLS * sizeof *cells);
    for (cell_size = OCT_SEGMENT_SIZE; !fill_cells(pieces->items, pieces->count);)
        cell_size *= 2;
    columns = cell_count <= MOST_CELLS / 6 ? FEWEST_COLUMNS : MOST_COLUMNS;
    pitch = DRAWING_WIDTH / columns;
    side = pitch - 2;

    fprintf(
        out,
        "<h2>Segments</h2>\n<p>Each square is %s of memory, in address order, filled as far "
        "as it holds live bytes; point at one for its figures. Dots stand for a long gap.</p>\n",
        BYTES(cell_size));
    legend(out);
    fprintf(out, "<figure><svg viewBox=\"0 0 %d %zu\" role=\"img\" aria-label=\"Segments\">\n",
            DRAWING_WIDTH, top_of(cell_count - 1) + pitch);
    draw_wells(out);
    for (unsigned colour = 0; colour < COLOURS; colour++)
        draw_colour(out, colour);
    for (size_t i = 0; i < cell_count; i++)
        describe_cell(out, i);
    fputs("</svg></figure>\n", out);
}
