/* Deletes an object through a base that has no virtual destructor.
 * Needs: operators
 * Report: mismatch: delete was given a block of 204 bytes, as an object of 4 */
#include "bug.h"

#include <cstdint>

struct Base {
    int32_t kind;
};

struct Derived : Base {
    char name[200];
};

static void program(bool buggy)
{
    Base *object = buggy ? new Derived : new Base; /* allocated */
    delete object;                                 /* caught */
}
