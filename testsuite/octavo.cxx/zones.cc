// The owning zone, the allocator and the memory resources.
#include "test.h"

#include <list>
#include <map>
#include <memory>
#include <octavo.hpp>
#include <pthread.h>
#include <string>
#include <vector>

namespace
{

static_assert(!std::is_copy_constructible_v<oct::zone> && !std::is_copy_assignable_v<oct::zone>);
static_assert(!std::is_constructible_v<oct::zone, oct::zone &>);
static_assert(std::is_nothrow_move_constructible_v<oct::zone>);
static_assert(!std::is_constructible_v<oct::allocator<int>, oct::zone>, "it would dangle");
static_assert(!std::is_constructible_v<oct::zone_resource, oct::zone>, "it would dangle");

size_t zone_count()
{
    return oct_zone_list(nullptr, 0);
}

size_t live_blocks(oct_zone *zone)
{
    oct_zone_stats stats;
    oct_zone_get_stats(zone, &stats);
    return stats.live_blocks;
}

oct_zone_config limited_to(size_t limit)
{
    oct_zone_config config{};
    config.limit = limit;
    return config;
}

template <class Error, class Call> bool throws(Call call)
{
    try {
        call();
    } catch (const Error &) {
        return true;
    }
    return false;
}

void a_zone_has_one_owner()
{
    size_t before = zone_count();
    {
        oct::zone first, second;
        void *block = first.allocate(100);
        CHECK(oct_zone_of(block) == first.get() && zone_count() == before + 2);
        second = std::move(first);
        CHECK(oct_zone_of(block) == second.get() && zone_count() == before + 1);
        oct::zone &same = second;
        second = std::move(same);
        oct::zone third(second.release());
        CHECK(!second.get() && oct_zone_malloc(third, 1) && live_blocks(third) == 2);
        third.deallocate(block);
        CHECK_EQUAL(live_blocks(third), 1);
        third.clear();
        CHECK(live_blocks(third) == 0 && zone_count() == before + 1);
    }
    CHECK_EQUAL(zone_count(), before);
}

void failures_throw()
{
    oct::zone parent, small(limited_to(MIB));
    oct_zone_config config{};
    config.capacity = SIZE_MAX / 2;
    CHECK(throws<std::bad_alloc>([&] { return oct::zone(config); }));
    config.parent = parent;
    CHECK(throws<std::invalid_argument>([&] { return oct::zone(config); }));
    CHECK(throws<std::bad_alloc>([&] { small.allocate(2 * MIB); }));
    CHECK(throws<std::bad_array_new_length>(
        [&] { oct::allocator<int>().allocate(test_opaque_size(SIZE_MAX / 2)); }));
}

struct alignas(256) wide {
    char byte;
};

void containers_live_in_their_zone()
{
    oct::zone zone;
    {
        std::vector<wide, oct::allocator<wide>> wides(zone);
        std::map<int, int, std::less<>, oct::allocator<std::pair<const int, int>>> squares(zone);
        for (int i = 0; i < 1000; i++) {
            const wide *last = &wides.emplace_back();
            CHECK(reinterpret_cast<uintptr_t>(last) % 256 == 0 && oct_zone_of(last) == zone.get());
            CHECK(oct_zone_of(&(squares[i] = i * i)) == zone.get());
        }
        auto shared = std::allocate_shared<int>(oct::allocator<int>(zone), 7);
        CHECK(oct_zone_of(shared.get()) == zone.get() && live_blocks(zone) == 1002);
    }
    CHECK_EQUAL(live_blocks(zone), 0);
    CHECK(oct::allocator<int>() == oct::allocator<char>(oct_default_zone()));
    CHECK(oct::allocator<int>() != oct::allocator<int>(zone));
}

void assignment_keeps_the_zone_and_swapping_exchanges_it()
{
    using list = std::list<int, oct::allocator<int>>;
    oct::zone lasting, other;
    list kept(lasting), swapped({9}, other);
    {
        oct::zone brief;
        kept = list({1, 2, 3}, brief);
    }
    CHECK(kept.back() == 3 && oct_zone_of(&kept.back()) == lasting.get());
    swap(kept, swapped);
    CHECK(oct_zone_of(&kept.emplace_back()) == other.get() && swapped.size() == 3);
}

// Blocks of every size and alignment are aligned, lie in `zone` and do not overlap.
void check_blocks(std::pmr::memory_resource &resource, oct_zone *zone)
{
    struct request {
        void *block;
        size_t size, alignment;
    };
    std::vector<request> requests(3000);
    for (size_t i = 0; i < requests.size(); i++) {
        size_t size = test_random_size(i % 100 == 50 ? MIB : 2000);
        size_t alignment = size_t(1) << test_random_below(i % 10 ? 6 : 18);
        void *block = resource.allocate(size, alignment);
        CHECK(reinterpret_cast<uintptr_t>(block) % alignment == 0 && oct_zone_of(block) == zone);
        CHECK(i == 0 || block != requests[i - 1].block);
        test_fill(block, size, i);
        requests[i] = {block, size, alignment};
    }
    for (size_t i = 0; i < requests.size(); i++) {
        CHECK(test_is_filled(requests[i].block, requests[i].size, i));
        resource.deallocate(requests[i].block, requests[i].size, requests[i].alignment);
    }
    for (size_t size : {SIZE_MAX, SIZE_MAX - 20, SIZE_MAX / 2})
        CHECK(throws<std::bad_alloc>([&] { return resource.allocate(test_opaque_size(size)); }));
    CHECK(oct_zone_of(resource.allocate(1)) == zone && resource.is_equal(resource));
}

void a_zone_resource_owns_or_borrows_its_zone()
{
    size_t before = zone_count();
    oct::zone zone;
    {
        oct::zone_resource owning, borrowing(zone);
        check_blocks(owning, owning.zone());
        check_blocks(borrowing, zone);
        CHECK(owning != borrowing && live_blocks(owning.zone()) == 1);
        owning.release();
        CHECK_EQUAL(live_blocks(owning.zone()), 0);
    }
    CHECK(zone_count() == before + 1 && live_blocks(zone) == 1);
}

void threads_share_a_zone_resource()
{
    oct::zone_resource resource;
    auto work = [&] {
        std::pmr::map<size_t, std::pmr::string> names(&resource);
        for (size_t i = 0; i < test_scaled(20000); i++)
            names[i % 500].assign(i % 300, 'n');
    };
    auto start = [](void *function) -> void * {
        (*static_cast<decltype(work) *>(function))();
        return nullptr;
    };
    pthread_t other;
    CHECK_EQUAL(pthread_create(&other, nullptr, start, &work), 0);
    work();
    pthread_join(other, nullptr);
    CHECK_EQUAL(live_blocks(resource.zone()), 0);
}

void a_monotonic_resource_frees_all_at_once()
{
    oct::zone zone;
    {
        oct::monotonic_resource resource(zone);
        check_blocks(resource, zone);
        resource.release();
        CHECK_EQUAL(live_blocks(zone), 0);
        check_blocks(resource, zone);
    }
    CHECK_EQUAL(live_blocks(zone), 0);
}

void it_fills_most_of_what_it_takes()
{
    if (oct_is_checking())
        test_unsupported("each request has a block of its own");
    for (size_t size : {size_t(24), size_t(1025), size_t(65537)}) {
        oct::zone zone(limited_to(16 * MIB));
        oct::monotonic_resource resource(zone);
        size_t total = 0;
        while (!throws<std::bad_alloc>([&] { return resource.allocate(size, 8); }))
            total += size;
        CHECK_AT_MOST(12 * MIB, total);
    }
}

void overrunning_a_monotonic_block()
{
    if (!oct_is_checking())
        test_unsupported("it needs the checking build");
    oct::monotonic_resource resource;
    static_cast<volatile char *>(resource.allocate(10, 1))[test_opaque_size(10)] = 1;
}

} // namespace

int main()
{
    RUN(a_zone_has_one_owner);
    RUN(failures_throw);
    RUN(containers_live_in_their_zone);
    RUN(assignment_keeps_the_zone_and_swapping_exchanges_it);
    RUN(a_zone_resource_owns_or_borrows_its_zone);
    RUN(threads_share_a_zone_resource);
    RUN(a_monotonic_resource_frees_all_at_once);
    RUN(it_fills_most_of_what_it_takes);
    RUN_ABORTING(overrunning_a_monotonic_block, "overrun");
}
