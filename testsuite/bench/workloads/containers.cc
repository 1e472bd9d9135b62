// Workloads of C++ containers, which reach the allocator through new and delete.
#include "harness.h"

#include <list>
#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

namespace
{

// Fills, copies and destroys an ordered map. An operation is one entry.
size_t use_maps(job job)
{
    size_t done = 0;
    while (done < job.ops) {
        std::map<size_t, std::string> names;
        for (size_t key = 0; key < job.live; key++)
            names.emplace_hint(names.end(), key, std::string(random_size(&job), 'n'));
        auto copy = names;
        copy.erase(copy.begin());
        done += names.size() + copy.size();
    }
    return done;
}

// Keeps a hash table of short vectors at a steady size. An operation is one new entry.
size_t use_hash_table(job job)
{
    std::unordered_map<size_t, std::vector<size_t>> table;
    for (size_t op = 0; op < job.ops; op++) {
        table.erase(random_below(&job, job.live));
        auto &entry = table[random_below(&job, job.live)];
        for (size_t count = 1 + random_below(&job, 8); count > 0; count--)
            entry.push_back(op);
    }
    return job.ops;
}

// Passes shared strings through a queue, and keeps some for longer. An operation is one message.
size_t use_queue(job job)
{
    std::list<std::shared_ptr<std::string>> queue;
    std::vector<std::shared_ptr<std::string>> kept(job.live);
    for (size_t op = 0; op < job.ops; op++) {
        queue.push_back(std::make_shared<std::string>(random_size(&job), 'm'));
        if (op % 4 == 0)
            kept[random_below(&job, job.live)] = queue.back();
        if (queue.size() > job.live)
            queue.pop_front();
    }
    return job.ops;
}

} // namespace

const kernel kernels[] = {
    {"maps", use_maps},
    {"hash", use_hash_table},
    {"queue", use_queue},
    {nullptr, nullptr},
};
