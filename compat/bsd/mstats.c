/* BSD's mstats, in the layout of its port to the Mac. */
#include <octavo-bsd.h>
#include <octavo.h>

/* The original's buckets hold 8, 16 ... 8192 bytes. Octavo has none of 8. */
enum {
    SMALLEST_BUCKET = 8,
    BUCKETS = 11,
    ROW_SIZE = BUCKETS * sizeof " 18446744073709551615"
};

/* Returns the bytes in all the blocks counted. */
static size_t format_row(char row[ROW_SIZE], const size_t counts[BUCKETS])
{
    size_t bytes = 0, length = 0;
    for (int i = 0; i < BUCKETS; i++) {
        length += (size_t)snprintf(row + length, ROW_SIZE - length, " %zu", counts[i]);
        bytes += counts[i] * ((size_t)SMALLEST_BUCKET << i);
    }
    return bytes;
}

int mstats(const char *label)
{
    struct oct_stats stats;
    oct_get_stats(&stats);
    size_t free_blocks[BUCKETS] = {0}, used_blocks[BUCKETS] = {0};
    for (int i = 0; i < OCT_CLASS_COUNT; i++) {
        int bucket = __builtin_ctzll(stats.classes[i].block_size / SMALLEST_BUCKET);
        free_blocks[bucket] += stats.classes[i].free_blocks;
        used_blocks[bucket] += stats.classes[i].used_blocks;
    }

    /* One call, so that another thread's output cannot come between the lines. */
    char free_row[ROW_SIZE], used_row[ROW_SIZE];
    size_t free_bytes = format_row(free_row, free_blocks);
    size_t used_bytes = format_row(used_row, used_blocks);
    fprintf(stderr,
            "Memory allocation statistics %s\nfree:\t%s\nused:\t%s\n"
            "\tTotal small in use: %zu, total free: %zu\n"
            "\n\tNumber of big (>%d) blocks in use: %zu\n",
            label ? label : "", free_row, used_row, used_bytes, free_bytes, OCT_SEGMENT_SIZE,
            stats.large_blocks);
    return 0;
}
