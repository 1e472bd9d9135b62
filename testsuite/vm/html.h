/* The parts of the report's page. */
#ifndef HTML_H
#define HTML_H

#include <stdio.h>

/* The width of every drawing, in its own units. */
enum {
    DRAWING_WIDTH = 960
};

/* Everything that comes from the user goes through this. */
void html_text(FILE *out, const char *text);

void html_segment_map(FILE *out);

#endif
