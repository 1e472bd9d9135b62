#include "octavo.h"

const char *oct_version(void)
{
    return OCTAVO_VERSION;
}
