/* Looks for faults with random programs, and shrinks the first that fails. */
#ifndef HUNT_H
#define HUNT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct hunt {
    uint64_t seed, count; /* the programs have successive seeds */
    size_t steps;
    bool sweeping;
};

/* Tries each program on settings.api. On a fault, prints a short script and returns false. */
bool hunt_faults(const struct hunt *hunt);

/* Prints the first program instead. */
void hunt_print(const struct hunt *hunt);

#endif
