// Workloads of std::pmr: on <octavo.hpp>'s resources, or with -DSTANDARD on the library's own.
#include "harness.h"

#include <map>
#include <memory_resource>
#include <string>
#include <vector>

#ifdef STANDARD
using pool = std::pmr::unsynchronized_pool_resource;
using monotonic = std::pmr::monotonic_buffer_resource;
#else
#include <octavo.hpp>
using pool = oct::zone_resource;
using monotonic = oct::monotonic_resource;
#endif

namespace
{

// A container knows its resource only by the base class, so the compiler must not know more here.
std::pmr::memory_resource *hidden(std::pmr::memory_resource *resource)
{
    __asm__("" : "+r"(resource));
    return resource;
}

// Makes a resource, takes `live` blocks from it, and ends it.
template <class Resource> size_t cycle(job job)
{
    size_t done = 0;
    for (; done < job.ops; done += job.live) {
        Resource concrete;
        auto *resource = hidden(&concrete);
        for (size_t i = 0; i < job.live; i++) {
            size_t size = random_size(&job);
            write_block(&job, resource->allocate(size, 8), size);
        }
    }
    return done;
}

// Random replacement among `live` blocks.
size_t churn(job job)
{
    pool concrete;
    auto *resource = hidden(&concrete);
    std::vector<std::pair<void *, size_t>> blocks(job.live);
    for (size_t op = 0; op < job.ops; op++) {
        auto &[block, size] = blocks[random_below(&job, job.live)];
        if (block != nullptr)
            resource->deallocate(block, size, 8);
        size = random_size(&job);
        block = write_block(&job, resource->allocate(size, 8), size);
    }
    return job.ops;
}

// Builds a map of `live` strings and a growing vector in a new resource, and destroys them. An
// operation is one entry.
template <class Resource> size_t build(job job)
{
    size_t done = 0;
    for (; done < job.ops; done += job.live) {
        Resource concrete;
        std::pmr::map<size_t, std::pmr::string> names(hidden(&concrete));
        std::pmr::vector<const char *> order(hidden(&concrete));
        for (size_t key = 0; key < job.live; key++) {
            auto entry = names.try_emplace(names.end(), key, random_size(&job), 'n');
            order.push_back(entry->second.data());
        }
    }
    return done;
}

} // namespace

const kernel kernels[] = {
    {"pool-cycle", cycle<pool>},           {"pool-churn", churn},
    {"pool-build", build<pool>},           {"monotonic-cycle", cycle<monotonic>},
    {"monotonic-build", build<monotonic>}, {nullptr, nullptr},
};
