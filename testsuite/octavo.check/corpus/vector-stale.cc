/* Writes through a reference that push_back made stale.
 * Report: use-after-free: .* found a write */
#include "bug.h"

#include <vector>

static void program(bool buggy)
{
    std::vector<int> numbers(4);
    int *first = numbers.data();
    numbers.push_back(1);
    *(buggy ? first : numbers.data()) = 5;
}
