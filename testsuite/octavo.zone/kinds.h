/* One zone of each kind, and the questions that zone tests ask most. */
#ifndef KINDS_H
#define KINDS_H

#include "test.h"

#include <errno.h>
#include <octavo.h>

enum kind {
    ORDINARY,
    NO_FREE,
    CHILD,
    NO_FREE_CHILD,
    CHILD_OF_DEFAULT,
    EXACT,
    CONTIGUOUS,
    CONTIGUOUS_EXACT,
    IN_BUFFER,
    IN_BUFFER_EXACT,
    IN_BUFFER_NO_FREE,
    KIND_COUNT
};

/* What a contiguous zone from make_zone holds. */
#define CAPACITY (4 * MIB)

#define ZONE_WITH(...) oct_zone_create_with(&(struct oct_zone_config){__VA_ARGS__})

/* Checks that a call returns NULL and sets errno to `code`. */
#define CHECK_FAILS(call, code) (errno = 0, CHECK((call) == NULL), CHECK_EQUAL(errno, code))

bool ignores_frees(enum kind kind);
bool is_child(enum kind kind);
bool is_in_buffer(enum kind kind);
bool is_contiguous(enum kind kind);
bool is_exact(enum kind kind);

/* Adds what `kind` needs to `config`: a child gets a new parent unless it has one, and a zone in a
 * buffer gets a new buffer. */
oct_zone *make_zone_with(enum kind kind, struct oct_zone_config config);
oct_zone *make_zone(enum kind kind);

/* Calls `check` with a new zone of each kind, which is named on standard error should it fail. */
void for_each_kind(void (*check)(oct_zone *zone, enum kind kind));

/* The same with the kinds that cache most: ordinary, exact, contiguous with ROOMY bytes, and in
 * WebAssembly in parts. Each is checked and destroyed afterwards. It needs the fast layout. */
#define ROOMY (48 * MIB)
void for_each_roomy(void (*check)(oct_zone *zone, const struct oct_zone_config *config));

/* From its first call on bad frees are counted. Returns how many there were since the last. */
size_t bad_frees(void);

struct oct_zone_stats stats_of(oct_zone *zone);
struct oct_stats heap_stats(void);

/* The zone of the live block that starts at `address`, or NULL. `zone` finds those in a buffer. */
oct_zone *owner_of(oct_zone *zone, const void *address);

/* A new block, filled with the pattern for its size. */
void *filled_block(oct_zone *zone, size_t size);

uintptr_t page_of(const void *address);

/* Ends the case as UNSUPPORTED in the checking build, whose guards take room. */
void needs_fast_layout(void);

#endif
