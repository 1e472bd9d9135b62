// A C++ program whose memory lies behind the standard library's frames.
#include <map>
#include <string>
#include <vector>

using Index = std::map<std::string, std::vector<std::string>>;

__attribute__((noinline)) static void fill(Index &index)
{
    for (int i = 0; i < 2000; i++)
        index["key"].push_back(std::string(500, 'x'));
}

int main()
{
    Index index;

    fill(index);
    return index.empty() ? 1 : 0;
}
