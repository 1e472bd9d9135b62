/* A crowd of threads, and work for them. */
#ifndef CROWD_H
#define CROWD_H

#include "test.h"

#include <octavo.h>
#include <pthread.h>
#include <stdatomic.h>

/* Each thread gets its number, from 0, and a random sequence of its own. */
typedef void crowd_body(size_t number);
void crowd_start(size_t count, crowd_body *body);

/* Returns when the whole crowd and the main thread have called it. */
void crowd_meet(void);

/* Sets crowd_is_leaving, and waits for all. */
void crowd_join(void);
extern atomic_bool crowd_is_leaving;

/* Puts a stamped block of up to `largest` bytes on a table that all threads share, and checks and
 * frees the one that lay there. */
void trade(size_t largest);
void clear_the_table(void);

/* Makes a zone, fills and checks a few blocks in it, and destroys it. */
void use_a_zone(void);

struct oct_stats stats_now(void);

/* What the checking library may hold besides, in its quarantine and records. */
size_t allowance(size_t bytes);

#endif
