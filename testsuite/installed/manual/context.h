/* What the manual's fragments of C take for granted. */
#include <octavo.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct node {
    char *text;
};

struct header {
    size_t length;
};

static oct_zone *zone;
