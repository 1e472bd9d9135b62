/* What the Linux and POSIX back ends share: aligned mappings, and fork. */
#include "backend.h"

#include <signal.h>

/* glibc's fork takes the lock of its list of streams after all handlers have run, and a thread may
 * hold that while it waits for one that is allocating. So the handler takes it first. musl hides
 * its lock; on m68k glibc's is misaligned, and a second fork would abort on waiting for it. */
#if defined __GLIBC__ && !defined __m68k__
void _IO_list_lock(void);
void _IO_list_unlock(void);
void _IO_list_resetlock(void);
#else
#define _IO_list_lock()      ((void)0)
#define _IO_list_unlock()    ((void)0)
#define _IO_list_resetlock() ((void)0)
#endif

/* glibc's pthread_atfork is a stub that is linked in last, among code that need not be mapped. */
#ifdef __GLIBC__
int __register_atfork(void (*prepare)(void), void (*parent)(void), void (*child)(void),
                      void *owner);
#define pthread_atfork(prepare, parent, child) __register_atfork(prepare, parent, child, NULL)
#endif

/* Maps more than is asked for and trims both ends; an end that cannot be trimmed costs only
 * address space. The highest aligned place is the one that adjoins the previous mapping. */
char *oct_os_map_near(char *hint, size_t size, size_t alignment, bool sparse)
{
    size_t padded;

    if (__builtin_add_overflow(size, alignment - oct_os_true_page_size(), &padded))
        return NULL;

    char *mapping = oct_os_mmap(hint, padded, sparse);
    if (!mapping)
        return NULL;

    char *start = align_down(mapping + padded - size, alignment);
    if (start > mapping)
        oct_os_unmap(mapping, distance(mapping, start));
    if (start + size < mapping + padded)
        oct_os_unmap(start + size, distance(start + size, mapping + padded));
    return start;
}

void oct_os_at_fork(void (*prepare)(void), void (*parent)(void), void (*child)(void))
{
    pthread_atfork(prepare, parent, child);
}

void oct_os_lock_streams(void)
{
    _IO_list_lock();
}

void oct_os_unlock_streams(bool in_child)
{
    if (in_child)
        _IO_list_resetlock();
    else
        _IO_list_unlock();
}

void oct_os_break(void)
{
    raise(SIGTRAP);
}
