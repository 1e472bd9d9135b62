/* AppleSingle and AppleDouble (RFC 1740): a header, a table of entries, and their bytes. */
#include "container.h"

enum {
    SINGLE_MAGIC = 0x00051600,
    DOUBLE_MAGIC = 0x00051607,
    VERSION_1 = 0x00010000,
    VERSION_2 = 0x00020000,
    COUNT_OFFSET = 24,
    TABLE_OFFSET = 26,
    ENTRY_SIZE = 12, /* an id, a start and a length */
    MAX_ENTRIES = 255,
    INFO_ENTRY_SIZE = 32
};

static const uint32_t entry_ids[PARTS] = {[DATA_FORK] = 1, [RESOURCE_FORK] = 2, [FINDER_INFO] = 9};

struct table {
    uint8_t header[TABLE_OFFSET];
    bool is_swapped; /* early Intel Macs wrote little-endian numbers */
    size_t count;
    struct entry {
        uint32_t id;
        int64_t start, length;
    } entries[MAX_ENTRIES + 1];
};

static uint32_t ordered(bool is_swapped, uint32_t number)
{
    return is_swapped ? __builtin_bswap32(number) : number;
}

static bool is_magic(uint32_t number)
{
    return number == SINGLE_MAGIC || number == DOUBLE_MAGIC;
}

static int64_t end_of_table(const struct table *table)
{
    return TABLE_OFFSET + ENTRY_SIZE * (int64_t)table->count;
}

static bool read_table(host_file file, struct table *table)
{
    uint8_t bytes[MAX_ENTRIES * ENTRY_SIZE];
    if (read_exactly(file, 0, table->header, TABLE_OFFSET) != noErr)
        return false;
    bool is_swapped = table->is_swapped = !is_magic(get32(table->header));
    uint32_t version = ordered(is_swapped, get32(table->header + 4));
    uint16_t count = get16(table->header + COUNT_OFFSET);
    table->count = is_swapped ? __builtin_bswap16(count) : count;
    if ((version != VERSION_1 && version != VERSION_2) || table->count > MAX_ENTRIES ||
        read_exactly(file, TABLE_OFFSET, bytes, table->count * ENTRY_SIZE) != noErr)
        return false;
    for (size_t i = 0; i < table->count; i++) {
        const uint8_t *entry = bytes + i * ENTRY_SIZE;
        table->entries[i] =
            (struct entry){ordered(is_swapped, get32(entry)), ordered(is_swapped, get32(entry + 4)),
                           ordered(is_swapped, get32(entry + 8))};
    }
    return true;
}

static size_t encode_table(const struct table *table, uint8_t *bytes)
{
    uint16_t count = (uint16_t)table->count;
    memcpy(bytes, table->header, TABLE_OFFSET);
    put16(bytes + COUNT_OFFSET, table->is_swapped ? __builtin_bswap16(count) : count);
    for (size_t i = 0; i < table->count; i++) {
        uint8_t *entry = bytes + TABLE_OFFSET + i * ENTRY_SIZE;
        put32(entry, ordered(table->is_swapped, table->entries[i].id));
        put32(entry + 4, ordered(table->is_swapped, (uint32_t)table->entries[i].start));
        put32(entry + 8, ordered(table->is_swapped, (uint32_t)table->entries[i].length));
    }
    return (size_t)end_of_table(table);
}

static struct entry *find_entry(struct table *table, enum part part)
{
    for (size_t i = 0; i < table->count; i++)
        if (table->entries[i].id == entry_ids[part])
            return &table->entries[i];
    return NULL;
}

/* macOS appends extended attributes to the Finder information. They hold offsets from the start of
 * the file, so that entry must stay where it is. Returns its start, or 0. */
static int64_t pinned_start(struct table *table)
{
    const struct entry *info = find_entry(table, FINDER_INFO);
    return info && info->length > INFO_ENTRY_SIZE ? info->start : 0;
}

/* Whether one entry can be replaced without harm to the others. */
static bool is_orderly(struct table *table, int64_t length)
{
    for (const struct entry *a = table->entries; a < table->entries + table->count; a++) {
        if (a->length == 0)
            continue;
        if (a->start < end_of_table(table) || !is_within(a->start, a->length, length))
            return false;
        for (const struct entry *b = table->entries; b < a; b++)
            if (b->length > 0 && a->start < b->start + b->length && b->start < a->start + a->length)
                return false;
    }
    return table->count + PARTS <= MAX_ENTRIES &&
           (!pinned_start(table) || find_entry(table, RESOURCE_FORK));
}

bool octt_is_apple(struct container *container, const uint8_t *head)
{
    uint32_t magic = ordered(!is_magic(get32(head)), get32(head));
    if (!is_magic(magic))
        return false;
    container->format = magic == SINGLE_MAGIC ? APPLE_SINGLE : APPLE_DOUBLE;

    struct table table;
    container->is_damaged = !read_table(container->file, &table);
    for (enum part part = 0; part < PARTS && !container->is_damaged; part++) {
        const struct entry *entry = find_entry(&table, part);
        if (entry && entry->length > 0) {
            container->parts[part] = (struct extent){entry->start, entry->length};
            container->is_damaged = !is_within(entry->start, entry->length, container->length);
        }
    }
    if (container->is_damaged)
        return true;

    struct extent info = container->parts[FINDER_INFO];
    container->is_damaged = read_exactly(container->file, info.start, container->info,
                                         at_most(info.length, FINFO_SIZE)) != noErr;
    container->is_writable = !container->is_damaged && is_orderly(&table, container->length);
    return true;
}

static void shift_entries(struct table *table, int64_t from, int64_t distance)
{
    for (size_t i = 0; i < table->count; i++)
        if (table->entries[i].start >= from)
            table->entries[i].start += distance;
}

/* The new file is the old one with a stretch replaced, so gaps and unknown entries stay. */
OSErr octt_rewrite_apple(const struct container *container, enum part part, const uint8_t *bytes,
                         size_t count, host_file target)
{
    struct table table;
    if (!read_table(container->file, &table))
        return ioErr;
    int64_t body = end_of_table(&table);
    struct entry *entry = find_entry(&table, part);
    if (!entry) {
        if (pinned_start(&table))
            return wrPermErr;
        entry = &table.entries[table.count++];
        *entry = (struct entry){entry_ids[part], 0, 0};
    }

    /* An FInfo replaces only the start of its entry, and a short entry is filled out. */
    uint8_t info[INFO_ENTRY_SIZE] = {0};
    struct extent old = {entry->start, entry->length};
    int64_t kept = 0;
    if (part == FINDER_INFO && old.length >= FINFO_SIZE) {
        kept = old.length - FINFO_SIZE;
        old.length = FINFO_SIZE;
    } else if (part == FINDER_INFO) {
        bytes = memcpy(info, bytes, FINFO_SIZE);
        count = sizeof info;
    }
    if (old.length == 0 || pinned_start(&table) > old.start)
        old = (struct extent){container->length, 0};

    int64_t old_end = old.start + old.length, growth = (int64_t)count - old.length;
    int64_t table_growth = end_of_table(&table) - body, start = old.start + table_growth;
    if (container->length + growth + table_growth > UINT32_MAX)
        return dskFulErr;
    shift_entries(&table, old_end, growth);
    shift_entries(&table, body, table_growth);
    *entry = (struct entry){entry->id, start, (int64_t)count + kept};

    uint8_t encoded[TABLE_OFFSET + (MAX_ENTRIES + 1) * ENTRY_SIZE];
    OSErr result = write_exactly(target, 0, encoded, encode_table(&table, encoded));
    if (result == noErr)
        result =
            octt_host_copy(container->file, body, target, body + table_growth, old.start - body);
    if (result == noErr)
        result = write_exactly(target, start, bytes, count);
    if (result == noErr)
        result = octt_host_copy(container->file, old_end, target, start + (int64_t)count,
                                container->length - old_end);
    return result;
}

void octt_empty_apple_double(uint8_t bytes[EMPTY_DOUBLE_SIZE], const uint8_t info[FINFO_SIZE])
{
    const int64_t info_start = EMPTY_DOUBLE_SIZE - INFO_ENTRY_SIZE;
    struct table table = {.count = 2,
                          .entries = {{entry_ids[FINDER_INFO], info_start, INFO_ENTRY_SIZE},
                                      {entry_ids[RESOURCE_FORK], EMPTY_DOUBLE_SIZE, 0}}};
    put32(table.header, DOUBLE_MAGIC);
    put32(table.header + 4, VERSION_2);
    memset(bytes, 0, EMPTY_DOUBLE_SIZE);
    memcpy(bytes + encode_table(&table, bytes), info, FINFO_SIZE);
}
