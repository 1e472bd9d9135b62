/* The public calls of range checking, which do nothing in the fast build. */
#include "base/base.h"

int oct_is_checking(void)
{
    return 0;
}

void oct_blame(const void *caller)
{
    (void)caller;
}

int oct_check_access(oct_zone *zone, const void *address, size_t size, int writing,
                     const char *call)
{
    (void)zone, (void)address, (void)size, (void)writing, (void)call;
    return 1;
}

void oct_set_serial(size_t serial)
{
    (void)serial;
}

size_t oct_block_serial(const void *address)
{
    (void)address;
    return 0;
}

void oct_tag_block(void *block, const char *tag)
{
    (void)block, (void)tag;
}

int oct_describe(const void *address)
{
    (void)address;
    return 0;
}

size_t oct_mark(void)
{
    return 0;
}

size_t oct_list_since(size_t mark)
{
    (void)mark;
    return 0;
}

size_t oct_list_zone(oct_zone *zone)
{
    (void)zone;
    return 0;
}

size_t oct_list_leaks(void)
{
    return 0;
}

size_t oct_touch_begin(oct_zone *zone)
{
    (void)zone;
    return 0;
}

size_t oct_touch_end(void)
{
    return 0;
}
