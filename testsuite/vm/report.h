/* Presents the meter's figures, once the run is over. */
#ifndef REPORT_H
#define REPORT_H

#include <stdio.h>

void report_text(FILE *out);
void report_json(FILE *out);
void report_html(FILE *out);

#endif
