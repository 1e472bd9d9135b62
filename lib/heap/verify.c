/* Each record is checked against another that was kept independently. */
#include "verify.h"

#include "heap.h"
#include "os/report.h"
#include "snapshot.h"

struct audit {
    int faults;
    size_t free_bytes, used_bytes; /* by the map */
};

static void expect(struct audit *audit, bool holds, const void *where, const char *otherwise)
{
    if (!holds) {
        oct_say("octavo: corrupt at %p: %s", where, otherwise);
        audit->faults++;
    }
}

static void check_slab(struct audit *audit, const struct span *slab)
{
    size_t blocks = oct_classes[slab->size_class].blocks, free_blocks = 0;
    size_t red_zones = OCT_CHECKING && is_slot_kind(kind_at(slab->start));
    unsigned summary = 0;

    for (size_t word = 0; word < words_for(blocks); word++) {
        free_blocks += count_bits(slab->free_bits[word]);
        summary |= (unsigned)(slab->free_bits[word] != 0) << word;
    }
    expect(audit, slab->used + free_blocks + red_zones == blocks && summary == slab->summary,
           slab->start, "a slab's counts disagree with its bitmap");
    expect(audit, summary == 0 || *slab->link.back == &slab->link, slab->start,
           "a slab with room is in no bin");
}

static void check_free_run(struct audit *audit, const struct span *run)
{
    const struct span *above = run_starting_at(run->pool, span_end(run));

    expect(audit, run_ending_at(run->pool, span_end(run)) == run && *run->link.back == &run->link,
           run->start, "a free run has lost its end or its bucket");
    expect(audit, !above || above->state != run->state, run->start,
           "two free runs have not merged");
    audit->free_bytes += run->size;
}

static void check_span(struct audit *audit, const struct span *span)
{
    unsigned kind = kind_at(span->start);

    if (kind == KIND_FREE) {
        check_free_run(audit, span);
        return;
    }

    const char *mark = oct_map_span_start(span_end(span) - 1);
    expect(audit, mark && span_at(mark)->start == span->start, span->start,
           "a span overlaps another");
    if (span->size_class != 0 && !span->zone)
        check_slab(audit, span);
    if (kind == KIND_LARGE)
        expect(audit, load_relaxed(span->capacity) <= span->size, span->start,
               "a block is larger than its span");
    audit->used_bytes += span->size;
}

static void subtract_pool(struct pool *pool, void *context)
{
    struct audit *audit = context;

    audit->free_bytes -= pool->mapped - pool_used(pool);
    audit->used_bytes -= pool_used(pool);
}

int oct_verify_zone(oct_zone *zone)
{
    return oct_zones_verify(zone);
}

static const void *first_stray(void)
{
    struct snapshot snapshot;

    if (!oct_snapshot_take(&snapshot, SNAPSHOT_ZONE, NULL))
        return NULL;
    oct_snapshot_end(&snapshot);
    return snapshot.first_stray;
}

int oct_verify_heap(void)
{
    struct audit audit = {0};
    bool frozen = oct_heap_freeze();

    for (struct span *span = oct_map_next_span(NULL); span;
         span = oct_map_next_span(span_end(span)))
        check_span(&audit, span);
    oct_heap_each_pool(subtract_pool, &audit);
    expect(&audit, audit.free_bytes == 0 && audit.used_bytes == 0, NULL,
           "the pools disagree with the map");
    audit.faults += oct_zones_verify_all();

    /* A block that passes between two running threads may be seen in both their caches, once. */
    const void *stray = audit.faults == 0 ? first_stray() : NULL;
    expect(&audit, !stray || stray != first_stray(), stray, "this block has been freed twice");
    oct_heap_thaw(frozen);
    return audit.faults;
}
