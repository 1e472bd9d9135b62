/* BSD's mstats, in the layout of its port to the Mac. */
#include <octavo-bsd.h>
#include <octavo.h>

/* The original's buckets hold 8, 16 ... 8192 bytes. Octavo has none of 8. */
enum {
    SMALLEST_BUCKET = 8,
    BUCKETS = 11
};

/* Returns the bytes in all the blocks counted. */
static size_t print_row(const char *title, const size_t counts[BUCKETS])
{
    size_t bytes = 0;
    fprintf(stderr, "%s:\t", title);
    for (int i = 0; i < BUCKETS; i++) {
        fprintf(stderr, " %zu", counts[i]);
        bytes += counts[i] * ((size_t)SMALLEST_BUCKET << i);
    }
    fputc('\n', stderr);
    return bytes;
}

int mstats(const char *label)
{
    struct oct_stats stats;
    oct_get_stats(&stats);
    size_t free_blocks[BUCKETS] = {0}, used_blocks[BUCKETS] = {0};
    for (int i = 0; i < OCT_CLASS_COUNT; i++) {
        int bucket = __builtin_ctzl(stats.classes[i].block_size / SMALLEST_BUCKET);
        free_blocks[bucket] += stats.classes[i].free_blocks;
        used_blocks[bucket] += stats.classes[i].used_blocks;
    }

    flockfile(stderr);
    fprintf(stderr, "Memory allocation statistics %s\n", label ? label : "");
    size_t free_bytes = print_row("free", free_blocks);
    size_t used_bytes = print_row("used", used_blocks);
    fprintf(stderr, "\tTotal small in use: %zu, total free: %zu\n", used_bytes, free_bytes);
    fprintf(stderr, "\n\tNumber of big (>%d) blocks in use: %zu\n", OCT_SEGMENT_SIZE,
            stats.large_blocks);
    funlockfile(stderr);
    return 0;
}
