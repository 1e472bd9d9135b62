/* When to ask for huge pages. */
#include "huge.h"

#include "os/options.h"
#include "os/os.h"

/* An early start serves python-start and perl-start; a smaller heap would be mostly waste. With
 * classes=fine, which asks for a lean heap, all pools start late. */
#define EARLY_DENSE (384 * KIB)
#define EARLY_POOLS 2
#define LATE_DENSE  (8 * HUGE_PAGE)

/* Each step is a mapping to the kernel, so steps grow with the pool. */
#define LARGEST_STEP (32 * MIB)

#define GUESS_PARTS 5 /* guesses serve gawk, sqlite, store-l and grow-large */

static atomic_uint pools_that_asked;

static bool all_are_huge(void)
{
    return OCT_HAS_HUGE_PAGES && load_relaxed(oct_options.huge_pages) == HUGE_PAGES_ALL;
}

/* With larger pages, a huge one has 32 MiB or more. A limit leaves no room for waste. */
static bool is_allowed(void)
{
    return OCT_HAS_HUGE_PAGES && load_relaxed(oct_options.huge_pages) != HUGE_PAGES_NEVER &&
           oct_os_page_size() == 4 * KIB && load_relaxed(oct_options.limit) == 0 &&
           !oct_os_is_locked();
}

bool oct_huge_suits_dense(void)
{
    return all_are_huge() || is_allowed();
}

static bool is_ready(struct density *density)
{
    if (density->dense < EARLY_DENSE || all_are_huge() || !is_allowed())
        return false;
    if (density->dense < LATE_DENSE && load_relaxed(oct_options.classes) == CLASSES_FINE)
        return false;
    if (density->rank == 0)
        density->rank = atomic_fetch_add(&pools_that_asked, 1) + 1;
    return density->rank <= EARLY_POOLS || density->dense >= LATE_DENSE;
}

size_t oct_huge_step(struct pool *pool)
{
    size_t step = round_down(pool->density.dense / 32, HUGE_PAGE);

    return is_ready(&pool->density) ? clamp_size(step, HUGE_PAGE, LARGEST_STEP) : 0;
}

/* How much of `size` bytes may be guessed. What the last zeroed runs left over counts too. */
static size_t room_to_guess(struct pool *pool, size_t size)
{
    static const size_t bonus[EARLY_POOLS + 1] = {0, 3 * MIB, 512 * KIB};
    const struct density *density = &pool->density;
    size_t step = oct_huge_step(pool);

    if (step == 0)
        return 0;

    size_t allowed =
        density->dense / GUESS_PARTS + (density->rank <= EARLY_POOLS ? bonus[density->rank] : 0);
    size_t doubt =
        density->guessed + density->written_off + excess(pool_bytes(pool, RUN_ZEROED), step);
    return min_size(excess(allowed, doubt), oct_density_can_watch(density, size));
}

static size_t ask_to_guess(struct pool *pool, size_t size)
{
    size_t room = room_to_guess(pool, size);

    return oct_density_review(&pool->density, size, room < size) ? room_to_guess(pool, size) : room;
}

bool oct_huge_may_guess(struct pool *pool, size_t size)
{
    return ask_to_guess(pool, size) == size;
}

void oct_huge_watch(struct pool *pool, const char *start, size_t size, bool is_guess)
{
    if (!all_are_huge() && is_allowed())
        oct_density_watch(&pool->density, start, size, is_guess);
}

/* Advice splits a mapping, and only a whole one can be remapped. The kernel joins the parts again
 * only if it was written to before the split; so a new span, up to `end`, is. */
static void advise_part(char *start, size_t size, char *end)
{
    oct_huge_advise(start, distance(start, end), true);
    if (start + size < end) {
        *(volatile char *)start = 0;
        oct_huge_advise(start + size, distance(start + size, end), false);
    }
}

void oct_huge_offer(struct pool *pool, char *from, char *to, char *end)
{
    char *first = align_up(from, HUGE_PAGE);
    char *last = lower(align_up(to, HUGE_PAGE), align_down(end, HUGE_PAGE));

    if (first >= last)
        return;

    size_t size = round_down(ask_to_guess(pool, distance(first, last)), HUGE_PAGE);
    if (size > 0) {
        advise_part(first, size, from == first ? end : first + size);
        oct_huge_watch(pool, first, size, true);
    }
    if (first + size < to)
        oct_huge_watch(pool, first + size,
                       round_down(distance(first + size, to), oct_os_page_size()), false);
}

static bool is_huge(const void *address)
{
    return load_relaxed(LEAF_ENTRY(huge, address, HUGE_PAGE));
}

/* A page at either end may be shared with a neighbour, so `false` leaves its mark alone: the mark
 * says only that some of the page may have the advice. */
static void record(const char *start, size_t size, bool huge)
{
    const char *page = huge ? align_down(start, HUGE_PAGE) : align_up(start, HUGE_PAGE);
    const char *end = huge ? start + size : align_down(start + size, HUGE_PAGE);

    for (; page < end; page += HUGE_PAGE)
        if (is_huge(page) != huge)
            store_relaxed(LEAF_ENTRY(huge, page, HUGE_PAGE), huge);
}

void oct_huge_advise(char *start, size_t size, bool huge)
{
    oct_os_advise_huge(start, size, huge);
    record(start, size, huge);
}

/* A system may be set to give huge pages unasked. */
void oct_huge_advise_new(char *start, size_t size)
{
    oct_huge_advise(start, size, all_are_huge());
}

void oct_huge_forget(struct pool *pool, char *start, size_t size)
{
    char *from = align_down(start, HUGE_PAGE), *to = align_up(start + size, HUGE_PAGE);

    oct_density_forget(&pool->density, start, size, pool_resident(pool));
    while (from < to && !is_huge(from))
        from += HUGE_PAGE;
    while (from < to && !is_huge(to - HUGE_PAGE))
        to -= HUGE_PAGE;
    if (from < to && !all_are_huge())
        oct_huge_advise(from, distance(from, to), false);
}

void oct_huge_moved(struct pool *pool, const char *from, size_t size, const char *to,
                    size_t new_size)
{
    oct_density_move(&pool->density, from, size, to);
    record(to, new_size, all_are_huge());
}
