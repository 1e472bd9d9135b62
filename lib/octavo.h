/* Octavo: a power-of-two memory allocator with zones and range checking.
 *
 * This header is the API reference, and compiles as C89 and as C++. Unless its comment says
 * otherwise, any thread may make any call at any time, and a call that cannot allocate returns
 * NULL, sets errno to ENOMEM and changes nothing. Every block is aligned to 16 bytes at least. */
#ifndef OCTAVO_H
#define OCTAVO_H

#include <stddef.h>
#include <stdio.h>

#if defined __GNUC__ && !defined _WIN32
#define OCT_API __attribute__((__visibility__("default")))
#else
#define OCT_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Requests up to a segment are small: they are rounded up to one of the classes 16, 32 ... 8192.
 * With classes=fine there are classes between these. Larger requests are cut to fit. */
#define OCT_SEGMENT_SIZE 8192
#define OCT_CLASS_COUNT  10

/* The version of this header, and of the library that the program runs on. */
#define OCTAVO_VERSION "1.0"
OCT_API const char *oct_version(void);

typedef struct oct_zone oct_zone;

/* ---- The malloc family ----
 * Each call behaves as glibc's call without the prefix does. They take a block of any zone but
 * one in a caller's buffer, and oct_realloc keeps it in that zone. A block stays put while the
 * new size fits, unless a block of 1K or more would be left over half empty. */

OCT_API void *oct_malloc(size_t size);
OCT_API void *oct_calloc(size_t count, size_t size);
OCT_API void *oct_realloc(void *block, size_t size);
OCT_API void *oct_reallocarray(void *block, size_t count, size_t size);
OCT_API void *oct_aligned_alloc(size_t alignment, size_t size);
OCT_API void *oct_memalign(size_t alignment, size_t size);
OCT_API int oct_posix_memalign(void **result, size_t alignment, size_t size);
OCT_API void *oct_valloc(size_t size);
OCT_API void *oct_pvalloc(size_t size);
OCT_API void oct_free(void *block);
OCT_API void oct_free_sized(void *block, size_t size);
OCT_API void oct_free_aligned_sized(void *block, size_t alignment, size_t size);
OCT_API size_t oct_malloc_usable_size(const void *block);
OCT_API int oct_malloc_trim(size_t pad);
OCT_API int oct_mallopt(int parameter, int value);
OCT_API void oct_malloc_stats(void);
OCT_API int oct_malloc_info(int options, FILE *stream);

struct oct_mallinfo {
    size_t arena, ordblks, smblks, hblks, hblkhd, usmblks, fsmblks, uordblks, fordblks, keepcost;
};
OCT_API struct oct_mallinfo oct_mallinfo2(void);

/* Resizes `block` without moving it. Returns it, or NULL. Shrinking always succeeds. */
OCT_API void *oct_resize_in_place(void *block, size_t size);

/* The usable size that oct_malloc gives for `size`; never less than that. A zone may round less. */
OCT_API size_t oct_good_size(size_t size);

/* The size of a page of virtual memory. */
OCT_API size_t oct_page_size(void);

/* ---- Zones ----
 * A zone keeps its blocks on pages of its own, unless it starts in room that merged zones have
 * left, and frees them all at once. NULL stands for the default zone, that of oct_malloc.
 *
 * All calls on a zone may overlap, except that oct_zone_reset, oct_zone_destroy and oct_zone_merge
 * must not overlap another call that names the zone or one of its children. Other threads may go
 * on using oct_free and oct_realloc on the zone's blocks during a merge. */

/* Allocation bumps a pointer; frees are ignored, and the contents last as long as the zone. */
#define OCT_ZONE_NO_FREE 1U
/* The zone records each block's requested size, family and tag; see "Exact zones". */
#define OCT_ZONE_EXACT 2U
/* With `capacity` and no `buffer`: every block lies below 2 GiB, so its address fits in 32 bits. */
#define OCT_ZONE_LOW 4U
/* With `capacity`: the zone goes on rounding and caching blocks for speed, where it would save its
 * last room. In WebAssembly, given a smaller `start_size`, it also takes its memory in parts as it
 * fills. The first has that size, and no block lies in two of them. */
#define OCT_ZONE_PART 8U

/* Zero is the default for every field. At most one of `parent` and `capacity` may be set. */
struct oct_zone_config {
    size_t start_size; /* how large the zone is expected to get: a hint */
    size_t step;       /* how much to take each time the zone grows: a hint */
    size_t limit;      /* the most that the live blocks may add up to, as rounded */
    unsigned flags;
    /* Makes a child, which lies in its parent's pages and grows in steps from 128 bytes. The
     * parent is oct_default_zone() or an ordinary zone: not a child, exact or contiguous. */
    oct_zone *parent;
    /* Makes a contiguous zone of this many bytes. Untouched memory costs nothing, except in
     * WebAssembly. */
    size_t capacity;
    /* With `capacity`, puts the zone and all its records in the caller's memory. Its blocks are
     * known only to calls that name the zone. It need not be destroyed. */
    void *buffer;
    /* Sets aside zeroed bytes for oct_zone_extra. In a contiguous zone they lie below all blocks.
     */
    size_t extra;
};

/* These fail with EINVAL for a contradictory configuration or an unfit parent. */
OCT_API oct_zone *oct_zone_create(size_t start_size, size_t step);
OCT_API oct_zone *oct_zone_create_with(const struct oct_zone_config *config);
OCT_API oct_zone *oct_default_zone(void);

/* Reset frees every block, and destroy ends the zone too. Both destroy the zone's children, and
 * both ignore the default zone. */
OCT_API void oct_zone_reset(oct_zone *zone);
OCT_API void oct_zone_destroy(oct_zone *zone);

/* Ends the zone. Its blocks stay put and pass, with its children, to its parent, or to the default
 * zone if it is no child. Returns 0; EINVAL for a default, exact or contiguous zone; or ENOMEM,
 * with nothing changed, if the blocks would pass the parent's limit. */
OCT_API int oct_zone_merge(oct_zone *zone);

OCT_API void *oct_zone_malloc(oct_zone *zone, size_t size);
OCT_API void *oct_zone_calloc(oct_zone *zone, size_t count, size_t size);
/* Fails with EINVAL unless `alignment` is a power of two. */
OCT_API void *oct_zone_memalign(oct_zone *zone, size_t alignment, size_t size);
/* `block` may be NULL or of another zone; if it must move, it moves to `zone`. A size of 0 leaves
 * a live block. */
OCT_API void *oct_zone_realloc(oct_zone *zone, void *block, size_t size);
/* The same, and the result is aligned as by oct_zone_memalign. */
OCT_API void *oct_zone_realloc_aligned(oct_zone *zone, void *block, size_t alignment, size_t size);
/* The usable size that oct_zone_malloc gives for `size` in this zone. One that is close to its
 * limit or its capacity rounds less. */
OCT_API size_t oct_zone_good_size(oct_zone *zone, size_t size);
/* Frees a block of any zone. `zone` is looked at only for a block that oct_free does not know. */
OCT_API void oct_zone_free(oct_zone *zone, void *block);

/* Allocates in the zone of `neighbour`, on the same page when there is room. Beside a block from
 * plain malloc there is room only for the same or a smaller class. With no neighbour, it starts a
 * cluster in `zone`, on a page that keeps room for more. */
OCT_API void *oct_zone_malloc_near(oct_zone *zone, const void *neighbour, size_t size);

/* Allocates `count` adjacent blocks in ascending order, all or none, and returns `blocks` or NULL.
 * Block i has sizes[i] bytes, or `size` if `sizes` is NULL. Each is freed and resized by itself. */
OCT_API void **oct_zone_malloc_group(oct_zone *zone, size_t count, const size_t *sizes, size_t size,
                                     void **blocks);

/* The zone whose memory holds `address`, or NULL. Quick, and safe on any address; it does not ask
 * whether a block is live there. */
OCT_API oct_zone *oct_zone_of(const void *address);

/* A child's parent; NULL for any other zone. */
OCT_API oct_zone *oct_zone_parent(const oct_zone *zone);

/* The name is copied; NULL clears it. Returns 0 or ENOMEM. A zone in a buffer has room for 31
 * characters. The result of oct_zone_name is NULL or lasts until the name changes. */
OCT_API int oct_zone_set_name(oct_zone *zone, const char *name);
OCT_API const char *oct_zone_name(const oct_zone *zone);

/* Bytes for the caller's own use, zero at first, that last as long as the zone. If the zone has
 * none yet, it gets `size` of them, unless it is contiguous or `size` is 0. */
OCT_API void *oct_zone_extra(oct_zone *zone, size_t size);

/* Changes the limit; 0 lifts it. Returns 0, or EINVAL for the default zone, which has the `limit`
 * option instead. */
OCT_API int oct_zone_set_limit(oct_zone *zone, size_t limit);

/* Stores up to `room` live zones, the default one first, and returns how many there are. Zones in
 * buffers are not listed. */
OCT_API size_t oct_zone_list(oct_zone **zones, size_t room);

/* Visits the same zones, none of which can end meanwhile: other threads' zone calls wait. `visit`
 * may allocate, free and inspect, but not create or end a zone, or wait for another thread. */
OCT_API void oct_zone_each(void (*visit)(oct_zone *zone, void *context), void *context);

/* ---- Exact zones ----
 * The ground that the Mac Memory Manager stands on. A block of an exact zone keeps its requested
 * size, its family and a 32-bit tag. A contiguous exact zone keeps handles at its high end and all
 * else at its low end, and can be compacted.
 *
 * These calls take any address as `block`. If it is not the start of a live block of that zone and
 * family they change nothing and fail; oct_exact_free then also reports, in the checking build. */

enum oct_family {
    OCT_FAMILY_MALLOC,  /* from any call but oct_exact_alloc */
    OCT_FAMILY_POINTER, /* never moves */
    OCT_FAMILY_HANDLE,  /* may be moved by compaction */
    OCT_FAMILY_MASTERS  /* a table of master pointers: never moves, and is no leak */
};

#define OCT_NO_SIZE ((size_t)-1)

OCT_API void *oct_exact_alloc(oct_zone *zone, size_t size, enum oct_family family, unsigned tag);
OCT_API void *oct_exact_calloc(oct_zone *zone, size_t size, enum oct_family family, unsigned tag);
/* Returns 1 if it freed the block, else 0. */
OCT_API int oct_exact_free(oct_zone *zone, void *block, enum oct_family family);
/* Returns the size, or OCT_NO_SIZE, in constant time. `tag` may be NULL. */
OCT_API size_t oct_exact_size(oct_zone *zone, const void *block, enum oct_family family,
                              unsigned *tag);
/* Returns the block's address, or NULL. Shrinking succeeds in place. */
OCT_API void *oct_exact_resize(oct_zone *zone, void *block, enum oct_family family, size_t size,
                               int may_move);
/* A twin of a handle block, to move it by hand: same contents, tag and history. */
OCT_API void *oct_exact_clone(oct_zone *zone, const void *block);

enum oct_fate {
    OCT_STAYS,
    OCT_MOVES,
    OCT_GOES /* would be freed first; oct_zone_compact takes it as OCT_MOVES */
};

/* How compaction consults the owner of the handle blocks. Both functions run with the zone locked
 * and must not call Octavo. */
struct oct_mover {
    enum oct_fate (*fate)(void *context, unsigned tag);
    void (*moved)(void *context, unsigned tag, void *block);
    void *context;
};

/* Slides handle blocks together until a request of `size` fits, or, given a `growing` block, until
 * oct_exact_resize can make it that large (it may itself move, if its fate allows). Returns 1 if
 * there is now room. Where it is plain that there will be none, it returns 0 at once; a size of
 * OCT_NO_SIZE compacts the whole zone regardless. */
OCT_API int oct_zone_compact(oct_zone *zone, const struct oct_mover *mover, size_t size,
                             const void *growing);

/* The largest pointer block that a contiguous zone can give: as it is if `mover` is NULL, else
 * after compaction. Moves nothing. Returns OCT_NO_SIZE if not even an empty block fits. */
OCT_API size_t oct_zone_largest(oct_zone *zone, const struct oct_mover *mover);

struct oct_forecast {
    size_t compacted; /* oct_zone_largest, if the blocks that would go were only moved */
    size_t purged;    /* oct_zone_largest, if they went */
    size_t going;     /* the sum of their footprints */
};

/* From its first forecast on, a zone remembers the fates. Forecasts, and the searches of
 * oct_zone_compact, then take time by what has changed and not by the size of the zone. In return
 * both calls' movers must agree, and oct_zone_fate_changed must follow each change in the fate of a
 * live block. Returns 1; or 0 in a buffer, in the checking build, if the zone is not exact and
 * contiguous, or if there is no memory. */
OCT_API int oct_zone_forecast(oct_zone *zone, const struct oct_mover *mover,
                              struct oct_forecast *forecast);
OCT_API void oct_zone_fate_changed(oct_zone *zone, const void *block);

/* The free bytes of a contiguous zone, in one piece or not, within its limit. Constant time. */
OCT_API size_t oct_zone_room(oct_zone *zone);

/* The address past a contiguous zone's last byte: of one in parts, past the highest. */
OCT_API void *oct_zone_end(const oct_zone *zone);

/* ---- Looking at the heap ----
 * Walks, checks and statistics are always safe, and exact while other threads are quiet. */

struct oct_block {
    void *start;
    size_t size;      /* usable; as requested in an exact zone and in the checking build */
    size_t footprint; /* what it counts for in statistics, limits and oct_zone_room */
    oct_zone *zone;
    enum oct_family family;
    unsigned tag;
};

/* Returns 1 and fills in `block` if a live block holds `address`, else 0. Safe on any address. A
 * small default-zone block that another thread has just freed may still count as live. */
OCT_API int oct_block_at(const void *address, struct oct_block *block);
/* The same within one zone, which may be in a buffer. */
OCT_API int oct_zone_block_at(oct_zone *zone, const void *address, struct oct_block *block);

/* Visits the blocks that were live when the walk began, until `visit` returns nonzero. `visit` may
 * allocate and free. Returns that value, 0 at the end, or -1 if there is no memory for the walk.
 * A zone's walk leaves out its children's blocks. */
typedef int oct_visitor(const struct oct_block *block, void *context);
OCT_API int oct_walk(oct_visitor *visit, void *context);
OCT_API int oct_zone_walk(oct_zone *zone, oct_visitor *visit, void *context);

/* Return 0 if all is sound. Otherwise they print each fault and return how many there are. */
OCT_API int oct_check_heap(void);
OCT_API int oct_zone_check(oct_zone *zone);

#define OCT_RUN_BUCKETS 20

/* Of the slabs of one class, and the fine classes just below it. A zone's blocks that lie side by
 * side are in none. */
struct oct_class_stats {
    size_t block_size, used_blocks, free_blocks;
};

struct oct_stats {
    size_t live_bytes; /* in live blocks, as rounded */
    size_t live_blocks;
    size_t resident_bytes; /* handed out or free, and not yet given back; touched or not */
    size_t peak_bytes;     /* the most that resident_bytes has been */
    size_t mapped_bytes;   /* address space taken for the heap */
    size_t idle_bytes;     /* resident, in free runs: what a trim would give back at least */
    size_t large_blocks, large_bytes;
    size_t zones;           /* the default one included */
    size_t system_requests; /* memory calls made to the system */
    size_t locks_taken;     /* none are while the process has one thread */
    struct oct_class_stats classes[OCT_CLASS_COUNT];
    /* Bucket i counts free runs of 2^i to 2^(i+1) - 1 segments; the last, all longer ones too. */
    size_t free_runs[OCT_RUN_BUCKETS];
};
OCT_API void oct_get_stats(struct oct_stats *stats);

/* A zone's own figures, without its children's blocks. */
struct oct_zone_stats {
    size_t live_bytes, live_blocks;
    /* At least the most that live_bytes has been: it may count freed blocks that the zone had kept
     * at hand. For the default zone, the peak of oct_stats. */
    size_t peak_bytes;
    size_t held_bytes; /* memory that the zone holds, in use or not */
};
OCT_API void oct_zone_get_stats(oct_zone *zone, struct oct_zone_stats *stats);

/* Writes the heap profile to `path` now, or to the file of the `profile` option if `path` is NULL.
 * Returns 0 or an errno value: EINVAL if that option is not set, EEXIST if `path` names something
 * other than a regular file. Only the fast build on Linux takes profiles. */
OCT_API int oct_profile_write(const char *path);

/* ---- Options ----
 * octavo(3) lists them. They are also read from OCTAVO_OPTIONS=name=value,name=value. */

/* Both return 0, or EINVAL for an unknown name or a bad value. */
OCT_API int oct_set_option(const char *name, const char *value);
OCT_API int oct_get_option(const char *name, size_t *value);
/* Where a numeric option's current value can be read at no cost; NULL for an unknown name. */
OCT_API const volatile size_t *oct_watch_option(const char *name);

/* ---- Hooks for other interfaces ---- */

/* Another allocator, asked about each address that free, realloc or malloc_usable_size does not
 * know. `size` returns 0 for "not mine". The structure must last; NULL removes it. */
struct oct_foreign_heap {
    size_t (*size)(const void *block);
    void (*release)(void *block);
    void *(*resize)(void *block, size_t size);
};
OCT_API void oct_set_foreign_heap(const struct oct_foreign_heap *heap);

/* As pthread_atfork, for a layer that holds locks of its own while it allocates. `prepare` runs
 * after the handlers of all other libraries, and the other two before theirs. Among themselves they
 * keep pthread_atfork's order. No stream may be opened or closed under such a lock. The structure
 * must last. */
struct oct_fork_handlers {
    void (*prepare)(void), (*parent)(void), (*child)(void);
    struct oct_fork_handlers *next; /* Octavo's own */
};
OCT_API void oct_at_fork(struct oct_fork_handlers *handlers);

/* oct_zone_malloc and oct_zone_free, fit to be members of a NeXTSTEP or Darwin table, so that no
 * wrapper stands between. The table starts with a pointer to its zone. A size of 0 counts as 1. */
struct _malloc_zone_t;
OCT_API void *oct_table_malloc(struct _malloc_zone_t *table, size_t size);
OCT_API void oct_table_free(struct _malloc_zone_t *table, void *block);

/* Makes those two call these instead. The structure must last; NULL removes it. */
struct oct_table_detour {
    void *(*allocate)(struct _malloc_zone_t *table, size_t size);
    void (*release)(struct _malloc_zone_t *table, void *block);
};
OCT_API void oct_set_table_detour(const struct oct_table_detour *detour);

enum oct_error {
    OCT_ERROR_OVERRUN,
    OCT_ERROR_UNDERRUN,
    OCT_ERROR_DOUBLE_FREE,
    OCT_ERROR_INVALID_FREE,
    OCT_ERROR_USE_AFTER_FREE,
    OCT_ERROR_MISMATCH,
    OCT_ERROR_CORRUPT,
    OCT_ERROR_LEAK,
    OCT_ERROR_OVERLAP
};

/* Called, with no lock held, before an error is reported. If it returns nonzero, the faulty call
 * is dropped with no report. Returns the previous handler. */
typedef int oct_error_handler(enum oct_error error, const void *address);
OCT_API oct_error_handler *oct_set_error_handler(oct_error_handler *handler);

/* Reports an error as Octavo does its own, and aborts unless on_error=continue. */
OCT_API void oct_report_error(enum oct_error error, const void *address, const char *message);

/* ---- Range checking ----
 * In the fast build these calls do nothing and return 0, but for oct_check_access, which returns
 * 1. They print where reports go: to standard error, or to the file of the `log` option. */

OCT_API int oct_is_checking(void);

/* Names the code that this thread's next oct_exact_ calls, oct_check_access and oct_report_error
 * act for. A layer over Octavo passes its own return address. */
OCT_API void oct_blame(const void *caller);

/* Reports if `call` would leave its block by reading or writing `size` bytes at `address`, and
 * then returns 0. `zone` is NULL, or the zone in a buffer that holds the address. */
OCT_API int oct_check_access(oct_zone *zone, const void *address, size_t size, int writing,
                             const char *call);

/* Every allocation and resize takes a serial number, counted from 1; the options break, fail and
 * check_from name allocations by it. A program with one thread gets the same numbers on each run.
 * oct_set_serial gives the next allocation the number `serial`. */
OCT_API void oct_set_serial(size_t serial);

/* The serial number of the live block that holds `address`, or 0. */
OCT_API size_t oct_block_serial(const void *address);

/* Names the type of a live block in reports and lists. `tag` is not copied and must last. */
OCT_API void oct_tag_block(void *block, const char *tag);

/* Prints what is known of any address. Returns 1 if it is in or beside a live or freed block. */
OCT_API int oct_describe(const void *address);

/* Returns the next serial number. No block that any thread allocates later has a lower one. */
OCT_API size_t oct_mark(void);

/* These print blocks grouped by call site, largest group first, and return the number of blocks:
 * the live ones allocated since a mark; the live ones of a zone; and those that nothing points to.
 * The search for pointers is exact while other threads are blocked or asleep. Where it cannot run,
 * as off Linux, oct_list_leaks says so and returns SIZE_MAX. */
OCT_API size_t oct_list_since(size_t mark);
OCT_API size_t oct_list_zone(oct_zone *zone);
OCT_API size_t oct_list_leaks(void);

/* Touch tracking, for one zone at a time. Its blocks must have been allocated with guard=page on.
 * oct_touch_begin returns how many blocks it watches. oct_touch_end prints those that were read or
 * written since, with where each was allocated and first touched, and returns how many they are.
 * In between, a system call fails with EFAULT on a watched block that nothing has yet touched. */
OCT_API size_t oct_touch_begin(oct_zone *zone);
OCT_API size_t oct_touch_end(void);

#ifdef __cplusplus
}
#endif

#endif
