/* Releases aligned new with plain delete.
 * Needs: operators
 * Report: mismatch: delete was given .* from aligned new */
#include "bug.h"

#include <new>

static void program(bool buggy)
{
    void *line = operator new(64, std::align_val_t(64)); /* allocated */
    if (buggy)
        operator delete(line); /* caught */
    else
        operator delete(line, std::align_val_t(64));
}
