/* The heap as the kernel sees it: how many mappings, how large, and with what advice. */
#include "test.h"

#include <errno.h>
#include <octavo.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

static void *blocks[140000];

static size_t number_in(const char *path)
{
    char text[40] = "";
    FILE *file = fopen(path, "r");

    if (!file || !fgets(text, sizeof text, file))
        test_unsupported("/proc does not have the kernel's settings");
    fclose(file);
    return strtoul(text, NULL, 10);
}

static size_t lines_with(const char *path, const char *part)
{
    char line[500];
    size_t count = 0;

    if (test_is_emulated() || test_is_under_tsan())
        test_unsupported("the mappings are not the program's alone");

    FILE *file = fopen(path, "r");
    while (fgets(line, sizeof line, file))
        count += strstr(line, part) != NULL;
    fclose(file);
    return count;
}

static size_t mapping_count(void)
{
    return lines_with("/proc/self/maps", "\n");
}

static size_t mappings_that_want_huge_pages(void)
{
    if (oct_page_size() != 4 * KIB || access("/sys/kernel/mm/transparent_hugepage", F_OK) != 0)
        test_unsupported("no 2 MiB pages");
    return lines_with("/proc/self/smaps", " hg");
}

/* Strict overcommit would punish PROT_NONE holes; any hole splits a mapping. */
static void holes_do_not_split_mappings(void)
{
    size_t before = mapping_count(), closed = lines_with("/proc/self/maps", " ---p ");
    size_t count = COUNT_OF(blocks) / (test_is_checking() || sizeof(void *) == 4 ? 10 : 1);

    oct_set_option("huge_pages", "0"); /* so that 2 GiB stay untouched */
    for (size_t i = 0; i < count; i++)
        CHECK(blocks[i] = oct_malloc(16 * KIB));
    for (size_t i = 0; i < count; i += 2)
        oct_free(blocks[i]);
    oct_malloc_trim(0);
    CHECK_AT_MOST(mapping_count(), before + 30);
    CHECK_EQUAL(lines_with("/proc/self/maps", " ---p "), closed);
}

/* Each would be a mapping for good, and keep larger ones out of the gaps on either side. */
static void trims_leave_no_crumbs(void)
{
    const size_t count = 400;
    size_t before = mapping_count();

    for (size_t i = 0; i < count; i++)
        CHECK(blocks[i] = oct_malloc(i % 2 ? 512 * KIB : 2 * MIB));
    for (size_t pass = 0; pass < 2; pass++) {
        for (size_t i = pass; i < count; i += 2)
            oct_free(blocks[i]);
        oct_malloc_trim(0);
    }
    CHECK_AT_MOST(mapping_count(), before + 30);
}

/* Each move maps afresh, while what earlier ones mapped lies free. */
static void blocks_that_move_leave_no_trail(void)
{
    struct oct_stats stats;

    if (test_is_checking())
        test_unsupported("checking copies such blocks");
    for (size_t round = 0; round < test_scaled(40); round++) {
        for (size_t i = 0; i < 20; i++)
            CHECK(blocks[i] = oct_malloc(3 * MIB));
        for (size_t i = 0; i < 20; i++)
            CHECK(blocks[i] = oct_realloc(blocks[i], 30 * MIB));
        for (size_t i = 0; i < 20; i++)
            oct_free(blocks[i]);
    }
    oct_get_stats(&stats);
    CHECK_AT_MOST(stats.mapped_bytes, 200 * MIB);
}

static void the_heap_works_at_the_limit_on_mappings(void)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE), most = number_in("/proc/sys/vm/max_map_count");

    if (mapping_count() + 200000 < most)
        test_unsupported("vm.max_map_count is out of reach");
    for (size_t i = 0; i < 20; i++)
        test_fill(blocks[i] = oct_malloc(3 * MIB), KIB, i);

    char *comb = mmap(NULL, 2 * most * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(comb != MAP_FAILED);
    for (char *tooth = comb; mprotect(tooth, page, PROT_READ) == 0;)
        tooth += 2 * page;
    for (size_t i = 0; i < 20; i += 2)
        oct_free(blocks[i]);
    oct_malloc_trim(0);
    for (size_t i = 1; i < 20; i += 2) {
        void *grown = oct_realloc(blocks[i], 20 * MIB);

        CHECK(grown || errno == ENOMEM);
        CHECK(test_is_filled(grown ? grown : blocks[i], KIB, i));
    }
    CHECK_EQUAL(oct_check_heap(), 0);
    munmap(comb, 2 * most * page);
    CHECK(oct_malloc(200 * MIB));
}

static void fill_with_small_blocks(size_t bytes)
{
    for (size_t i = 0; i < bytes / (4 * KIB); i++)
        *(char *)(blocks[i] = oct_malloc(4000)) = 1;
}

/* How much dense memory is enough for huge pages. A lean heap starts them late. */
static size_t enough(void)
{
    return test_has_fine_classes() ? 17 * MIB : MIB;
}

/* Asking may stall a short command while the kernel compacts memory. */
static void a_small_heap_asks_for_no_huge_pages(void)
{
    fill_with_small_blocks(200 * KIB);
    CHECK(memset(oct_malloc(2 * MIB), 1, 2 * MIB));
    CHECK_EQUAL(mappings_that_want_huge_pages(), 0);
}

static void a_zone_asks_for_them_once_it_has_grown(void)
{
    oct_zone *zone = oct_zone_create(0, 0);

    for (size_t bytes = 0; bytes < enough() + 2 * MIB; bytes += 200) {
        CHECK(oct_zone_malloc(zone, 200));
        CHECK(bytes != 1000 * 200 || mappings_that_want_huge_pages() == 0);
    }
    CHECK(mappings_that_want_huge_pages() > 0);
}

static size_t bytes_on_huge_advice(void)
{
    char line[500];
    size_t size = 0, total = 0;
    FILE *file = fopen("/proc/self/smaps", "r");

    mappings_that_want_huge_pages();
    while (fgets(line, sizeof line, file)) {
        size = strncmp(line, "Size:", 5) == 0 ? strtoul(line + 5, NULL, 10) * KIB : size;
        total += strstr(line, " hg") ? size : 0;
    }
    fclose(file);
    return total;
}

static void large_blocks_get_them_once_they_are_seen_to_be_filled(void)
{
    if (test_is_checking())
        test_unsupported("checking takes whole segments, and fills only part");
    fill_with_small_blocks(enough());
    for (size_t bytes = 0; bytes < 64 * MIB; bytes += 11200)
        memset(oct_malloc(11200), 1, 11200);
    CHECK_AT_MOST(56 * MIB, bytes_on_huge_advice());
}

/* The kernel looks at their pages. */
static void such_blocks_may_be_protected(void)
{
    fill_with_small_blocks(enough());
    for (size_t i = 0; i < 500; i++) {
        CHECK(blocks[i] = oct_valloc(64 * KIB));
        CHECK_EQUAL(mprotect(blocks[i], 64 * KIB, PROT_NONE), 0);
    }
    for (size_t i = 0; i < 500; i++)
        CHECK_EQUAL(mprotect(blocks[i], 64 * KIB, PROT_READ | PROT_WRITE), 0);
}

static void all_memory_can_have_them(void)
{
    CHECK_EQUAL(oct_set_option("huge_pages", "all"), 0);
    CHECK(oct_malloc(100 * MIB));
    CHECK_AT_MOST(100 * MIB, bytes_on_huge_advice());
}

static void huge_pages_can_be_turned_off(void)
{
    CHECK_EQUAL(oct_set_option("huge_pages", "0"), 0);
    fill_with_small_blocks(32 * MIB);
    CHECK_EQUAL(mappings_that_want_huge_pages(), 0);
}

/* The kernel would fill each huge page in again, round its one live block. */
static void a_heap_that_becomes_sparse_gives_up_huge_pages(void)
{
    const size_t count = 64 * MIB / (4 * KIB);
    size_t before = test_resident_bytes();

    fill_with_small_blocks(64 * MIB);
    CHECK(mappings_that_want_huge_pages() > 0);
    for (size_t i = 0; i < count; i++)
        if (i % 33)
            oct_free(blocks[i]);
    oct_malloc_trim(0);
    CHECK_EQUAL(mappings_that_want_huge_pages(), 0);
    CHECK_AT_MOST(test_resident_bytes(), before + 8 * MIB);
}

static void more_than_the_machine_has_is_refused(void)
{
    if (sizeof(void *) == 4 || test_is_emulated() ||
        number_in("/proc/sys/vm/overcommit_memory") == 1)
        test_unsupported("the kernel would grant it");

    size_t absurd = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE) * 100;
    void *block = oct_malloc(10 * MIB);
    CHECK(!oct_malloc(absurd) && errno == ENOMEM);
    CHECK(!oct_realloc(block, absurd) && errno == ENOMEM);
}

static void *allocate_and_wait(void *barrier)
{
    for (int i = 0; i < 20; i++)
        CHECK(oct_malloc(100));
    pthread_barrier_wait(barrier);
    return NULL;
}

static void threads_take_little_address_space(void)
{
    pthread_t threads[200];
    _Alignas(8) pthread_barrier_t barrier;
    pthread_attr_t attributes;
    struct oct_stats stats;

    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, MIB);
    pthread_barrier_init(&barrier, NULL, COUNT_OF(threads));
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        CHECK_EQUAL(pthread_create(&threads[i], &attributes, allocate_and_wait, &barrier), 0);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        pthread_join(threads[i], NULL);
    oct_get_stats(&stats);
    CHECK_AT_MOST(stats.mapped_bytes, 80 * MIB);
}

/* No malloc can give more than mmap does. */
static void a_32_bit_heap_fills_its_address_space(void)
{
    size_t possible = 0, count = 0;

    if (sizeof(void *) == 8)
        test_unsupported("addresses have 64 bits");
    while ((blocks[possible] =
                mmap(NULL, 16 * MIB, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) != MAP_FAILED)
        possible++;
    for (size_t i = 0; i < possible; i++)
        munmap(blocks[i], 16 * MIB);

    for (; (blocks[count] = oct_malloc(MIB)); count++)
        test_fill(blocks[count], 16, count);
    CHECK_AT_MOST(possible * 16 / 10 * (test_is_checking() ? 8 : 9), count);
    CHECK_EQUAL(oct_check_heap(), 0);
    while (count-- > 0) {
        CHECK(test_is_filled(blocks[count], 16, count));
        oct_free(blocks[count]);
    }
    CHECK(oct_malloc(512 * MIB));
}

/* The blocks come to 40 times the limit, and each new place needs tables in the map. */
static void ever_larger_blocks_fit_under_a_limit(void)
{
    if (test_is_emulated() || test_is_under_tsan())
        test_unsupported("the address space is not the program's alone");
    CHECK_EQUAL(setrlimit(RLIMIT_AS, &(struct rlimit){GIB, GIB}), 0);
    for (size_t size = 100 * MIB; size < 800 * MIB; size += 8 * MIB) {
        void *block = oct_malloc(size);

        CHECK(block);
        oct_free(block);
    }
}

int main(void)
{
    RUN(holes_do_not_split_mappings);
    RUN(trims_leave_no_crumbs);
    RUN(blocks_that_move_leave_no_trail);
    RUN(the_heap_works_at_the_limit_on_mappings);
    RUN(a_small_heap_asks_for_no_huge_pages);
    RUN(a_zone_asks_for_them_once_it_has_grown);
    RUN(large_blocks_get_them_once_they_are_seen_to_be_filled);
    RUN(such_blocks_may_be_protected);
    RUN(all_memory_can_have_them);
    RUN(huge_pages_can_be_turned_off);
    RUN(a_heap_that_becomes_sparse_gives_up_huge_pages);
    RUN(more_than_the_machine_has_is_refused);
    RUN(threads_take_little_address_space);
    RUN(ever_larger_blocks_fit_under_a_limit);
    RUN(a_32_bit_heap_fills_its_address_space);
}
