/* When to ask for huge pages. */
#include "huge.h"

#include "os/options.h"
#include "os/os.h"

#define EARLY_DENSE                                                                                \
    (384 * KIB) /* python-start, perl-start; a smaller heap would be mostly waste                  \
                 */
#define EARLY_POOLS 2
#define WASTE_PARTS 8

/* Each step is a mapping to the kernel, so steps grow with the pool. */
#define LARGEST_STEP (32 * MIB)

/* Guesses serve gawk, sqlite and store-l. One page stands for this many bytes of them: an odd
 * number of pages, to stay out of step with the blocks. */
#define SAMPLED_BYTES (68 * KIB)
#define LARGEST_GUESS MIB

static atomic_uint pools_that_asked;

static bool all_are_huge(void)
{
    return load_relaxed(oct_options.huge_pages) == HUGE_PAGES_ALL;
}

/* With larger pages, a huge one has 32 MiB or more. A limit leaves no room for waste. */
static bool is_allowed(void)
{
    return load_relaxed(oct_options.huge_pages) != HUGE_PAGES_NEVER &&
           oct_os_page_size() == 4 * KIB && load_relaxed(oct_options.limit) == 0 &&
           !oct_os_is_locked();
}

bool oct_huge_suits(bool dense)
{
    return all_are_huge() || (dense && is_allowed());
}

static bool is_ready(struct density *density)
{
    if (density->dense < EARLY_DENSE || all_are_huge() || !is_allowed())
        return false;
    if (density->rank == 0)
        density->rank = atomic_fetch_add(&pools_that_asked, 1) + 1;
    return density->rank <= EARLY_POOLS || density->dense / WASTE_PARTS >= HUGE_PAGE;
}

size_t oct_huge_step(struct pool *pool)
{
    size_t step = round_down(pool->density.dense / 32, HUGE_PAGE);

    return is_ready(&pool->density) ? clamp_size(step, HUGE_PAGE, LARGEST_STEP) : 0;
}

/* The program may have protected the page, so the kernel reads it, a word at a time. A block's data
 * most often lies at its start. */
static bool holds_data(const char *page)
{
    static const uint16_t offsets[] = {0, 72, 264, 528, 1032, 2056, 3088, 4088};

    for (size_t i = 0; i < LENGTH_OF(offsets); i++)
        if (oct_os_word_is_set(page + offsets[i]))
            return true;
    return false;
}

/* A blank page may yet be filled, so it stays, while there is room. */
static void look_at_samples(struct density *density)
{
    unsigned kept = 0;

    for (unsigned i = 0; i < density->count; i++) {
        if (holds_data(density->samples[i]))
            density->dense += SAMPLED_BYTES;
        else if (i < MOST_SAMPLES / 4 && density->count - i > MOST_SAMPLES / 2)
            density->written_off += SAMPLED_BYTES;
        else
            density->samples[kept++] = density->samples[i];
    }
    density->count = kept;
    density->asked = 0;
}

static bool has_room_to_guess(const struct density *density, size_t size)
{
    static const size_t bonus[EARLY_POOLS + 1] = {0, 3 * MIB, 512 * KIB};
    size_t sampled = density->count * SAMPLED_BYTES + density->unsampled + size;

    return sampled <= MOST_SAMPLES * SAMPLED_BYTES &&
           sampled + density->written_off <=
               density->dense / WASTE_PARTS +
                   (density->rank <= EARLY_POOLS ? bonus[density->rank] : 0);
}

/* Looking is rationed, so that a program whose blocks stay blank pays little for it. */
bool oct_huge_may_guess(struct pool *pool, size_t size)
{
    struct density *density = &pool->density;

    if (size > LARGEST_GUESS || !is_ready(density))
        return false;
    density->asked += min_size(size, 2 * SAMPLED_BYTES);
    if (!has_room_to_guess(density, size) && density->asked >= density->count * SAMPLED_BYTES / 4)
        look_at_samples(density);
    return has_room_to_guess(density, size);
}

void oct_huge_guess(struct pool *pool, char *start, size_t size)
{
    struct density *density = &pool->density;

    for (density->unsampled += size; density->unsampled >= SAMPLED_BYTES;) {
        ASSERT(density->count < MOST_SAMPLES);
        density->unsampled -= SAMPLED_BYTES;
        density->samples[density->count++] = start + size - density->unsampled - 4 * KIB;
    }
}

/* A purged page wastes nothing, and may soon be another mapping's. */
static void forget_density(struct density *density, const char *start, size_t size, size_t resident)
{
    unsigned kept = 0;

    for (unsigned i = 0; i < density->count; i++)
        if (distance(start, density->samples[i]) >= size)
            density->samples[kept++] = density->samples[i];
    density->count = kept;
    density->dense = excess(density->dense, size);
    density->written_off = min_size(density->written_off, resident);
}

static bool is_huge(const void *address)
{
    return load_relaxed(LEAF_ENTRY(huge, address, HUGE_PAGE));
}

/* A page at either end may be shared with a neighbour, so `false` leaves its mark alone: the mark
 * says only that some of the page may have the advice. */
void oct_huge_record(const char *start, size_t size, bool huge)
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
    oct_huge_record(start, size, huge);
}

/* A system may be set to give huge pages unasked. */
void oct_huge_advise_new(char *start, size_t size)
{
    oct_huge_advise(start, size, all_are_huge());
}

void oct_huge_forget(struct pool *pool, char *start, size_t size)
{
    char *from = align_down(start, HUGE_PAGE), *to = align_up(start + size, HUGE_PAGE);

    forget_density(&pool->density, start, size, pool_resident(pool));
    while (from < to && !is_huge(from))
        from += HUGE_PAGE;
    while (from < to && !is_huge(to - HUGE_PAGE))
        to -= HUGE_PAGE;
    if (from < to && !all_are_huge())
        oct_huge_advise(from, distance(from, to), false);
}
