/* How a script is to be run. A process runs one script at most. */
#ifndef SETTINGS_H
#define SETTINGS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

extern struct settings {
    const struct api *api;
    uint64_t seed;
    size_t frames;      /* 0 for no pager */
    bool modelled;      /* the shadow model checks each step */
    bool plain;         /* zones and placement do not reach the allocator */
    bool mapped;        /* the survey keeps every block's place */
    bool watched;       /* SIGALRM ends a run that has stopped making calls */
    bool unpredictable; /* calls may fail at any time, so expectations are passed over */
} settings;

#endif
