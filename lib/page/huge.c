/* When to ask for huge pages. */
#include "huge.h"

#include "os/options.h"
#include "os/os.h"

#include <string.h>

/* An early start serves python-start and perl-start; a smaller heap would be mostly waste. With
 * classes=fine, which asks for a lean heap, all pools start late. */
#define EARLY_DENSE (384 * KIB)
#define EARLY_POOLS 2
#define LATE_DENSE  (8 * HUGE_PAGE)

/* Each step is a mapping to the kernel, so steps grow with the pool. */
#define LARGEST_STEP (32 * MIB)

/* Guesses serve gawk, sqlite, store-l and grow-large. A sample stands for more as the pool grows,
 * so that those in doubt stay few. */
#define GUESS_PARTS    5
#define SAMPLE_PAGE    (4 * KIB)
#define LEAST_STRIDE   (64 * KIB)
#define LONG_STRIDE    (512 * KIB)
#define LARGEST_STRIDE (64 * MIB)
#define MOST_BACK_OFF  6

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

bool oct_huge_suits(bool dense)
{
    return all_are_huge() || (dense && is_allowed());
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

/* The program may have protected the page, so the kernel reads it, a word at a time. A block's data
 * most often lies at its start. With no other thread to protect it meanwhile, all of it is read. */
static bool holds_data(const char *page)
{
    static const uint16_t offsets[] = {0, 72, 264, 528, 1032, 2056, 3088, 4088};

    if (!OCT_CHECKING && SINGLE_THREADED)
        return oct_os_is_readable(page) && (*page || memcmp(page, page + 1, SAMPLE_PAGE - 1) != 0);
    for (size_t i = 0; i < LENGTH_OF(offsets); i++)
        if (oct_os_word_is_set(page + offsets[i]))
            return true;
    return false;
}

static void drop_sample(struct density *density, const struct page_sample *sample)
{
    density->guessed -= sample->is_guess ? sample->bytes : 0;
}

/* A blank page may yet be filled, so it stays, while there is room. */
static void look_at_samples(struct density *density)
{
    size_t before = density->dense;
    unsigned kept = 0;

    for (unsigned i = 0; i < density->count; i++) {
        const struct page_sample *sample = &density->samples[i];
        bool is_proved = holds_data(sample->page);
        unsigned most_kept = sample->is_guess ? MOST_SAMPLES / 4 * 3 : MOST_SAMPLES / 4;

        if (!is_proved && kept + density->count - i <= most_kept) {
            density->samples[kept++] = *sample;
            continue;
        }
        if (is_proved)
            density->dense += sample->bytes;
        else if (sample->is_guess)
            density->written_off += sample->bytes;
        drop_sample(density, sample);
    }
    density->count = kept;
    density->asked = 0;
    density->back_off =
        density->dense > before ? 0 : (uint8_t)min_size(density->back_off + 1U, MOST_BACK_OFF);
}

/* An odd number of pages, to stay out of step with the blocks. */
static size_t stride_for(const struct density *density, size_t size)
{
    size_t stride = max_size(density->dense / 128, clamp_size(size / 8, LEAST_STRIDE, LONG_STRIDE));

    return round_down(min_size(stride, LARGEST_STRIDE), SAMPLE_PAGE) | SAMPLE_PAGE;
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
    size_t coverable = (MOST_SAMPLES - density->count) * stride_for(density, size);
    return min_size(size, min_size(excess(allowed, doubt), coverable));
}

/* Looking is rationed, so that a program whose blocks stay blank pays little for it. */
static size_t ask_to_guess(struct pool *pool, size_t size)
{
    struct density *density = &pool->density;
    size_t room = room_to_guess(pool, size);

    density->asked += min_size(size, LONG_STRIDE);
    if (room == size || density->count == 0 ||
        density->asked < density->count * (LEAST_STRIDE / 4) << density->back_off)
        return room;
    look_at_samples(density);
    return room_to_guess(pool, size);
}

bool oct_huge_may_guess(struct pool *pool, size_t size)
{
    return ask_to_guess(pool, size) == size;
}

/* Samples of small pages leave room for the guesses. */
void oct_huge_watch(struct pool *pool, const char *start, size_t size, bool is_guess)
{
    struct density *density = &pool->density;
    size_t stride = stride_for(density, size), most = is_guess ? MOST_SAMPLES : MOST_SAMPLES / 2;

    if (all_are_huge() || !is_allowed())
        return;
    density->unsampled = min_size(density->unsampled, stride - SAMPLE_PAGE) + size;
    while (density->unsampled >= stride && density->count < most) {
        density->unsampled -= stride;
        density->samples[density->count++] = (struct page_sample){
            start + size - density->unsampled - SAMPLE_PAGE, (uint32_t)stride, is_guess};
        density->guessed += is_guess ? stride : 0;
    }
    if (is_guess)
        density->written_off += density->unsampled - density->unsampled % stride;
    density->unsampled %= stride;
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
        oct_huge_watch(pool, first + size, round_down(distance(first + size, to), SAMPLE_PAGE),
                       false);
}

/* A purged page wastes nothing, and may soon be another mapping's. */
static void forget_density(struct density *density, const char *start, size_t size, size_t resident)
{
    unsigned kept = 0;

    for (unsigned i = 0; i < density->count; i++) {
        if (distance(start, density->samples[i].page) >= size)
            density->samples[kept++] = density->samples[i];
        else
            drop_sample(density, &density->samples[i]);
    }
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

    forget_density(&pool->density, start, size, pool_resident(pool));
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
    struct density *density = &pool->density;

    for (struct page_sample *sample = density->samples; sample < density->samples + density->count;
         sample++)
        if (distance(from, sample->page) < size)
            sample->page = to + distance(from, sample->page);
    record(to, new_size, all_are_huge());
}
