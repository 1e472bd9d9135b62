/* Draws the mean speed against each peer, group by group, as an SVG bar chart. The scale is
   logarithmic, and a bar starts at parity: a loss points left. */
#include "bench.h"

#include <math.h>

enum {
    WIDTH = 640,
    LINE = 18,
    MARGIN = 12,
    LABEL_EDGE = 100,
    PARITY = 190,
    DOUBLING = 80,
    LOWEST_POWER = -1,
    HIGHEST_POWER = 5
};

static bool has_bar(const struct table *table, size_t column)
{
    return table->view == RATIOS && !table->contenders[0]->is_peer &&
           table->contenders[column]->is_peer && !isnan(mean_speed_ratio(table, column));
}

static int count_bars(const struct table *table)
{
    int bars = 0;
    for (size_t column = 1; column < table->columns; column++)
        bars += has_bar(table, column);
    return bars;
}

static void draw_bar(FILE *out, int y, const char *name, double ratio)
{
    double length = DOUBLING * fmin(fmax(log2(ratio), LOWEST_POWER), HIGHEST_POWER);
    fprintf(out, "<text x='%d' y='%d' text-anchor='end'>%s</text>\n", LABEL_EDGE, y, name);
    fprintf(out, "<rect x='%.0f' y='%d' width='%.0f' height='12' fill='%s'/>\n",
            PARITY + fmin(length, 0), y - 11, fmax(fabs(length), 1),
            ratio >= 1 ? "#3b6ea5" : "#c0504d");
    fprintf(out, "<text x='%.0f' y='%d'>%.2f&#215;</text>\n", PARITY + fmax(length, 0) + 5, y,
            ratio);
}

void draw_chart(FILE *out, const struct table *tables, size_t count)
{
    int height = 2 * LINE + MARGIN;
    for (const struct table *table = tables; table < tables + count; table++)
        if (count_bars(table) > 0)
            height += (count_bars(table) + 1) * LINE + MARGIN;

    fprintf(out,
            "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' "
            "font-family='sans-serif' font-size='12'>\n"
            "<rect width='100%%' height='100%%' fill='white'/>\n"
            "<text x='%d' y='%d'>Octavo's speed as a multiple of each peer's "
            "(geometric mean, logarithmic scale)</text>\n",
            WIDTH, height, MARGIN, LINE + MARGIN / 2);

    int y = LINE + MARGIN / 2;
    for (const struct table *table = tables; table < tables + count; table++) {
        if (count_bars(table) == 0)
            continue;
        y += LINE + MARGIN;
        fprintf(out, "<text x='%d' y='%d' font-weight='bold'>%s</text>\n", MARGIN, y,
                table->group->title);
        fprintf(out, "<path d='M%d %dv%d' stroke='gray'/>\n", PARITY, y + 4,
                count_bars(table) * LINE);
        for (size_t column = 1; column < table->columns; column++) {
            if (has_bar(table, column)) {
                y += LINE;
                draw_bar(out, y, table->contenders[column]->name, mean_speed_ratio(table, column));
            }
        }
    }
    fputs("</svg>\n", out);
}
