// C++'s new and delete are Octavo's.
#include "ours.h"

#include <map>
#include <new>
#include <string>
#include <thread>
#include <vector>

namespace
{

struct alignas(256) Aligned {
    char bytes[300];
};

template <typename Type> void check_new_and_delete()
{
    auto *one = new Type();
    auto *many = new Type[100]();
    auto *quiet = new (std::nothrow) Type();
    void *blocks[] = {test_opaque(one), test_opaque(many), test_opaque(quiet)};
    for (void *block : blocks)
        CHECK(is_ours(block) && reinterpret_cast<uintptr_t>(block) % alignof(Type) == 0);
    delete one;
    delete[] many;
    delete quiet;
    for (void *block : blocks)
        CHECK(!is_ours(block));
}

void plain_forms()
{
    check_new_and_delete<int>();
}

void aligned_forms()
{
    check_new_and_delete<Aligned>();
}

int handler_calls;

void failure_calls_the_handler_and_then_throws()
{
    const size_t huge = test_opaque_size(PTRDIFF_MAX);
    CHECK(operator new(huge, std::nothrow) == nullptr);
    std::set_new_handler([] {
        if (++handler_calls == 3)
            std::set_new_handler(nullptr);
    });
    try {
        test_opaque(operator new(huge));
        CHECK(false);
    } catch (const std::bad_alloc &) {
        CHECK_EQUAL(handler_calls, 3);
    }
}

void containers_cross_threads()
{
    std::map<size_t, std::string> pages;
    std::thread([&pages] {
        thread_local std::vector<size_t> destroyed_at_thread_exit;
        for (size_t i = 0; i < 1000; i++) {
            pages[i].assign(i, 'x');
            destroyed_at_thread_exit.push_back(i);
        }
    }).join();
    CHECK(is_ours(pages[999].data()) && pages[999] == std::string(999, 'x'));
}

} // namespace

int main()
{
    RUN(plain_forms);
    RUN(aligned_forms);
    RUN(failure_calls_the_handler_and_then_throws);
    RUN(containers_cross_threads);
}
