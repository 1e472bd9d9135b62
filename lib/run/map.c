/* Making the map's tables, and the look-ups that search. */
#include "map.h"

#include "os/os.h"

#define TABLE_BYTES (TABLE_SIZE / SEGMENT_SIZE * sizeof(struct span))

atomic_uintptr_t oct_map_root[LEAF_COUNT];
struct leaf oct_map_empty_leaf;

static struct lock map_lock;
static _Atomic(char *) lowest_covered, highest_covered;

static bool has_table(const void *address)
{
    return PEEK(LEAF_ENTRY(tables, address, TABLE_SIZE)) != NULL;
}

/* Sparse, since only the parts that describe a span's ends are ever touched. */
static void *map_tables(size_t size)
{
    size = round_up(size, oct_os_page_size());

    void *tables = oct_os_map(size, 0, true);
    if (tables && size >= HUGE_PAGE)
        oct_os_advise_huge(tables, size, false);
    return tables;
}

static bool ensure_leaf(const char *address)
{
    if (leaf_of(address) != &oct_map_empty_leaf)
        return true;

    struct leaf *leaf = map_tables(sizeof *leaf);
    if (leaf)
        atomic_store(&oct_map_root[(uintptr_t)address >> LEAF_SHIFT],
                     distance(&oct_map_empty_leaf, leaf));
    return leaf != NULL;
}

static bool make_tables(char *first, size_t size)
{
    size_t missing = 0;

    for (size_t offset = 0; offset < size; offset += TABLE_SIZE) {
        if (!ensure_leaf(first + offset))
            return false;
        missing += !has_table(first + offset);
    }
    if (missing == 0)
        return true;

    struct span *table = map_tables(missing * TABLE_BYTES);
    for (size_t offset = 0; table && offset < size; offset += TABLE_SIZE) {
        if (!has_table(first + offset)) {
            atomic_store(&LEAF_ENTRY(tables, first + offset, TABLE_SIZE), table);
            table += TABLE_SIZE / SEGMENT_SIZE;
        }
    }
    return table != NULL;
}

bool oct_map_cover(const char *start, size_t size)
{
    char *first = align_down(start, TABLE_SIZE);
    char *last = align_down(start + size - 1, SEGMENT_SIZE);

    if (!is_mappable(last))
        return false;
    lock_acquire(&map_lock);
    bool covered = make_tables(first, distance(first, start + size));
    POKE(lowest_covered, PEEK(lowest_covered) ? lower(PEEK(lowest_covered), first) : first);
    POKE(highest_covered, higher(PEEK(highest_covered), last));
    lock_release(&map_lock);
    return covered;
}

static void purge_between(struct span *first, struct span *end)
{
    char *from = align_up(first, oct_os_page_size());
    char *to = align_down(end, oct_os_page_size());

    if (from < to)
        oct_os_purge(from, distance(from, to));
}

void oct_map_purge(const char *start, size_t size)
{
    struct span *first = NULL, *end = NULL; /* adjacent tables go in one call */

    while (size > 0) {
        size_t piece = min_size(size, TABLE_SIZE - offset_in(start, TABLE_SIZE));

        if (span_at(start) != end) {
            purge_between(first, end);
            first = span_at(start);
        }
        end = span_at(start) + piece / SEGMENT_SIZE;
        start += piece;
        size -= piece;
    }
    purge_between(first, end);
}

char *oct_map_span_start(const void *address)
{
    char *start = align_down(address, SEGMENT_SIZE);
    const _Atomic uint8_t *kind = &LEAF_ENTRY(kinds, start, SEGMENT_SIZE);

    if (!is_mappable(address) || !has_table(address))
        return NULL;
    for (; PEEK(*kind) == KIND_NONE && offset_in(start, STRETCH_SIZE) != 0; kind--)
        start -= SEGMENT_SIZE;
    if (PEEK(*kind) == KIND_NONE)
        start = PEEK(LEAF_ENTRY(entrants, start, STRETCH_SIZE));
    return kind_at(start) > KIND_FREE ? start : NULL;
}

struct span *oct_map_lock_span(const void *address)
{
    for (;;) {
        char *start = oct_map_span_start(address);
        struct span *span = start ? span_at(start) : NULL;
        struct lock *guard = span ? PEEK(span->guard) : NULL;

        if (!guard)
            return NULL;
        lock_acquire(guard);
        bool steady = PEEK(span->guard) == guard;
        if (steady && kind_at(start) > KIND_FREE && distance(start, address) < span->size)
            return span;
        lock_release(guard);
        if (steady)
            return NULL;
    }
}

bool oct_map_is_free(const void *address)
{
    char *mark = align_down(address, SEGMENT_SIZE);

    if (!is_mappable(address))
        return false;
    while (has_table(mark) && kind_at(mark) == KIND_NONE)
        mark -= SEGMENT_SIZE;

    struct lock *guard = kind_at(mark) == KIND_FREE ? PEEK(span_at(mark)->guard) : NULL;
    if (!guard)
        return false;
    lock_acquire(guard);
    const struct span *run = span_at(mark);
    bool inside = PEEK(run->guard) == guard && kind_at(mark) == KIND_FREE &&
                  distance(run->start, address) < span_at(run->start)->size;
    lock_release(guard);
    return inside;
}

struct span *oct_map_next_span(const char *address)
{
    uintptr_t next = max_size((uintptr_t)address, (uintptr_t)PEEK(lowest_covered));

    while (next != 0 && next <= (uintptr_t)PEEK(highest_covered)) {
        const char *segment = (const char *)next;

        if (leaf_of(segment) == &oct_map_empty_leaf)
            next = round_up(next + 1, LEAF_SIZE);
        else if (!has_table(segment))
            next = round_up(next + 1, TABLE_SIZE);
        else if (kind_at(segment) == KIND_NONE)
            next += SEGMENT_SIZE;
        else
            return span_at(segment);
    }
    return NULL;
}

void oct_map_each_table(memory_visitor *visit, void *context)
{
    visit(oct_map_root, sizeof oct_map_root, context);
    visit(&lowest_covered, sizeof lowest_covered, context);
    visit(&highest_covered, sizeof highest_covered, context);
    for (size_t i = 0; i < LEAF_COUNT; i++) {
        struct leaf *leaf = leaf_of((const void *)(i << LEAF_SHIFT));

        if (leaf == &oct_map_empty_leaf)
            continue;
        visit(leaf, sizeof *leaf, context);
        for (size_t table = 0; table < LENGTH_OF(leaf->tables); table++)
            if (PEEK(leaf->tables[table]))
                visit(PEEK(leaf->tables[table]), TABLE_BYTES, context);
    }
}

void oct_map_each_lock(lock_action *action, void *context)
{
    action(&map_lock, context);
}
