/* With -DLIBRARY, stands in for GNUstep Base. Otherwise a program that loads the library it is
 * given, if any. */
#include <Foundation/NSZone.h>
#include <dlfcn.h>

#ifdef LIBRARY
void *GSAtomicMallocZone(void);
void NSSetZoneName(NSZone *zone, void *name);
void name_a_zone(void);

void *GSAtomicMallocZone(void)
{
    return NULL;
}

void NSSetZoneName(NSZone *zone, void *name)
{
    *(void **)zone = name;
}

void name_a_zone(void)
{
    NSSetZoneName(NSCreateZone(0, 0, YES), NULL);
}
#else
int main(int count, char **arguments)
{
    void (*name_a_zone)(void) = NULL;
    if (count > 1)
        *(void **)&name_a_zone = dlsym(dlopen(arguments[1], RTLD_NOW), "name_a_zone");
    if (name_a_zone)
        name_a_zone();
    return !NSZoneMalloc(NULL, 1);
}
#endif
