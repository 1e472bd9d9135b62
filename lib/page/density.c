/* Sampling pages. */
#include "density.h"

#include "os/lock.h"
#include "os/os.h"

#include <string.h>

/* A sample stands for a stride, which grows with the pool so that the samples stay few. */
#define SAMPLE_PAGE    (4 * KIB)
#define LEAST_STRIDE   (64 * KIB)
#define LONG_STRIDE    (512 * KIB)
#define LARGEST_STRIDE (64 * MIB)
#define MOST_BACK_OFF  6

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

size_t oct_density_can_watch(const struct density *density, size_t size)
{
    return min_size(size, (MOST_SAMPLES - density->count) * stride_for(density, size));
}

/* Looking is rationed, so that a program whose blocks stay blank pays little for it. */
bool oct_density_review(struct density *density, size_t size, bool was_refused)
{
    density->asked += min_size(size, LONG_STRIDE);
    if (!was_refused || density->count == 0 ||
        density->asked < density->count * (LEAST_STRIDE / 4) << density->back_off)
        return false;
    look_at_samples(density);
    return true;
}

/* Samples of small pages leave room for the guesses. */
void oct_density_watch(struct density *density, const char *start, size_t size, bool is_guess)
{
    size_t stride = stride_for(density, size), most = is_guess ? MOST_SAMPLES : MOST_SAMPLES / 2;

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

/* A purged page wastes nothing, and may soon be another mapping's. */
void oct_density_forget(struct density *density, const char *start, size_t size, size_t resident)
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

void oct_density_move(struct density *density, const char *from, size_t size, const char *to)
{
    for (struct page_sample *sample = density->samples; sample < density->samples + density->count;
         sample++)
        if (distance(from, sample->page) < size)
            sample->page = to + distance(from, sample->page);
}
