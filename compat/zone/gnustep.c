/* GNUstep Base exports the NSZone calls too, for zones of another layout. With both libraries in a
 * process, one is handed the other's zones, so the process is stopped with the reason.
 * Only ELF has one namespace for all libraries. */
#ifdef __ELF__
#include <malloc/malloc.h>
#include <unistd.h>

/* Only GNUstep defines this. */
extern void *GSAtomicMallocZone(void) __attribute__((weak));

__attribute__((noreturn)) static void refuse(void)
{
    malloc_printf(
        "octavo: GNUstep Base and liboctavo-zone both define the NSZone calls, and cannot "
        "share a process; link only one of them\n");
    _exit(127);
}

__attribute__((constructor(101))) static void look_for_gnustep(void)
{
    if (GSAtomicMallocZone)
        refuse();
}

/* A GNUstep that dlopen brings in later uses our zones, and can until it reaches inside one. These
 * are the calls that do. A program's own versions win. */
__attribute__((weak)) void NSSetZoneName(void *zone, void *name);
__attribute__((weak)) void *NSZoneName(void *zone);

void NSSetZoneName(void *zone, void *name)
{
    (void)zone;
    (void)name;
    refuse();
}

void *NSZoneName(void *zone)
{
    (void)zone;
    refuse();
}
#endif
