/* Making the map's tables, and the look-ups that search. */
#include "map.h"

#include "lengths.h"
#include "os/os.h"

/* Whole pages, or a purge would leave the one that two tables share. */
#define TABLE_BYTES  round_up(TABLE_SIZE / SEGMENT_SIZE * sizeof(struct span), oct_os_page_size())
#define STOCK_GROWTH 3 /* a new stock is this many times all before it */

atomic_uintptr_t oct_map_root[LEAF_COUNT];
struct leaf oct_map_empty_leaf;
_Atomic(struct length_table *) oct_length_chains[LENGTH_CHAINS];

static struct lock map_lock;
static _Atomic(char *) lowest_covered, highest_covered;

/* Where leaves and tables come from. They are never unmapped, so if each lay beside the range that
 * it describes, they would cut the address space into holes that no larger range could use. */
static struct {
    char *next;
    size_t left;
    size_t mapped; /* in all stocks so far */
} stock;

static size_t leaf_bytes(void)
{
    return round_up(sizeof(struct leaf), oct_os_page_size());
}

/* A stock ends where the map could describe all the memory that the process may have. */
static size_t next_stock_size(void)
{
    if (!OCT_HAS_PAGING)
        return stock.mapped;
    if (stock.mapped == 0 || oct_os_is_locked())
        return 0;

    size_t limit = oct_os_address_limit();
    size_t enough = (limit / TABLE_SIZE + 1) * TABLE_BYTES + (limit / LEAF_SIZE + 1) * leaf_bytes();

    return min_size(STOCK_GROWTH * stock.mapped, enough - stock.mapped % enough);
}

/* Sparse, since only the parts that describe a span's ends are ever touched. */
static bool renew_stock(size_t least)
{
    for (size_t wanted = next_stock_size();; wanted /= 8) {
        size_t size = round_up(max_size(wanted, least), oct_os_page_size());
        char *start = oct_os_map(size, 0, true);

        if (OCT_HAS_HUGE_PAGES && start && size >= HUGE_PAGE)
            oct_os_advise_huge(start, size, false);
        if (start) {
            stock.next = start;
            stock.left = size;
            stock.mapped += size;
        }
        if (start || wanted <= least)
            return start != NULL;
    }
}

/* `size` bytes of zeros, or NULL. */
static void *take_from_stock(size_t size, bool committed)
{
    if ((stock.left < size && !renew_stock(size + TABLE_BYTES)) ||
        (committed && !oct_os_commit(stock.next, size)))
        return NULL;
    stock.left -= size;
    stock.next += size;
    return stock.next - size;
}

static bool ensure_leaf(const char *address)
{
    if (leaf_of(address) != &oct_map_empty_leaf)
        return true;

    struct leaf *leaf = take_from_stock(leaf_bytes(), true);
    if (leaf)
        atomic_store(&oct_map_root[(uintptr_t)address >> LEAF_SHIFT],
                     (uintptr_t)leaf - kinds_before_leaf((uintptr_t)address >> LEAF_SHIFT));
    return leaf != NULL;
}

static bool ensure_table(const char *address)
{
    if (!has_table(address))
        atomic_store(&LEAF_ENTRY(tables, address, TABLE_SIZE), take_from_stock(TABLE_BYTES, false));
    return has_table(address);
}

static bool make_tables(char *first, size_t size, bool sparse)
{
    for (size_t offset = 0; offset < size; offset += TABLE_SIZE)
        if (!ensure_leaf(first + offset) || !ensure_table(first + offset) ||
            (!sparse && !oct_os_commit(span_at(first + offset), TABLE_BYTES)))
            return false;
    return true;
}

static bool commit_descriptor(const char *segment)
{
    return !has_table(segment) || oct_os_commit(span_at(segment), sizeof(struct span));
}

bool oct_map_commit(const char *boundary)
{
    return !OCT_NEEDS_COMMIT ||
           (commit_descriptor(boundary - SEGMENT_SIZE) && commit_descriptor(boundary));
}

bool oct_map_cover(const char *start, size_t size, bool sparse)
{
    char *first = align_down(start, TABLE_SIZE);
    char *last = align_down(start + size - 1, SEGMENT_SIZE);

    if (!is_mappable(last))
        return false;
    lock_acquire(&map_lock);
    bool covered = make_tables(first, distance(first, start + size), sparse);
    store_relaxed(lowest_covered, load_relaxed(lowest_covered)
                                      ? lower(load_relaxed(lowest_covered), (char *)start)
                                      : (char *)start);
    store_relaxed(highest_covered, higher(load_relaxed(highest_covered), last));
    lock_release(&map_lock);
    return covered && (!sparse || (oct_map_commit(start) && oct_map_commit(start + size)));
}

struct length_table *oct_map_cover_lengths(const char *segment)
{
    struct length_table *table = length_table_of(segment);

    if (LIKELY(table))
        return table;
    lock_acquire(&map_lock);
    if (!(table = length_table_of(segment)) &&
        (table = take_from_stock(round_up(sizeof *table, oct_os_page_size()), true))) {
        table->start = (uintptr_t)align_down(segment, TABLE_SIZE);
        table->next = load_relaxed(*length_chain_of(segment));
        atomic_store(length_chain_of(segment), table);
    }
    lock_release(&map_lock);
    return table;
}

bool oct_map_release_stock(size_t wanted)
{
    lock_acquire(&map_lock);
    size_t size = round_down(stock.left, oct_os_page_size());
    bool released =
        OCT_UNMAPS_PARTS && size >= wanted && oct_os_unmap(stock.next + stock.left - size, size);
    if (released) {
        stock.left -= size;
        stock.mapped -= size;
    }
    lock_release(&map_lock);
    return released;
}

void oct_map_purge(const char *start, size_t size)
{
    char *first = NULL, *end = NULL; /* adjacent tables go in one call */

    while (OCT_HAS_PAGING && size > 0) {
        size_t piece = min_size(size, TABLE_SIZE - offset_in(start, TABLE_SIZE));
        struct length_table *table = length_table_of(start);

        if (table)
            oct_os_purge_within(length_in(table, start), piece / GRANULE);
        if ((char *)span_at(start) != end) {
            oct_os_purge_within(first, distance(first, end));
            first = (char *)span_at(start);
        }
        end = (char *)(span_at(start) + piece / SEGMENT_SIZE);
        if (offset_in(start + piece, TABLE_SIZE) == 0)
            end = align_up(end, oct_os_page_size());
        start += piece;
        size -= piece;
    }
    oct_os_purge_within(first, distance(first, end));
}

char *oct_map_span_start(const void *address)
{
    char *start = align_down(address, SEGMENT_SIZE);
    const _Atomic uint8_t *kind = &LEAF_ENTRY(kinds, start, SEGMENT_SIZE);

    if (!is_mappable(address) || !has_table(address))
        return NULL;
    for (; load_relaxed(*kind) == KIND_NONE && offset_in(start, STRETCH_SIZE) != 0; kind--)
        start -= SEGMENT_SIZE;
    if (load_relaxed(*kind) == KIND_NONE)
        start = load_relaxed(LEAF_ENTRY(entrants, start, STRETCH_SIZE));
    return kind_at(start) > KIND_FREE ? start : NULL;
}

struct span *oct_map_lock_span(const void *address)
{
    for (;;) {
        char *start = oct_map_span_start(address);
        struct span *span = start ? span_at(start) : NULL;
        struct lock *owner = span ? load_relaxed(span->lock) : NULL;

        if (!owner || is_seal(owner))
            return NULL;
        lock_acquire(owner);
        bool steady = load_relaxed(span->lock) == owner;
        if (steady && kind_at(start) > KIND_FREE) {
            span = span_at(span->start);
            if (distance(span->start, address) < span->size)
                return span;
        }
        lock_release(owner);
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
    if (kind_at(mark) != KIND_FREE)
        return false;

    const struct span *run = span_at(span_at(mark)->start);
    return distance(run->start, address) < run->size;
}

struct span *oct_map_next_span(const char *address)
{
    uintptr_t next = max_size((uintptr_t)address, (uintptr_t)load_relaxed(lowest_covered));

    while (next != 0 && next <= (uintptr_t)load_relaxed(highest_covered)) {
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
    visit(&stock, sizeof stock, context);
    if (stock.left > 0)
        visit(stock.next, stock.left, context);
    visit(&lowest_covered, sizeof lowest_covered, context);
    visit(&highest_covered, sizeof highest_covered, context);
    for (size_t i = 0; i < LEAF_COUNT; i++) {
        struct leaf *leaf = leaf_of((const void *)(i << LEAF_SHIFT));

        if (leaf == &oct_map_empty_leaf)
            continue;
        visit(leaf, sizeof *leaf, context);
        for (size_t table = 0; table < LENGTH_OF(leaf->tables); table++)
            if (load_relaxed(leaf->tables[table]))
                visit(load_relaxed(leaf->tables[table]), TABLE_BYTES, context);
    }
}

void oct_map_each_lock(lock_action *action, void *context)
{
    action(&map_lock, context);
}
