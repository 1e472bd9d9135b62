/* See host.h. The threads' part serves Emscripten too. */
#ifndef _WIN32
#include "../host.h"

#include <sys/mman.h>
#include <unistd.h>

void oct_host_once(host_once *once, void (*function)(void))
{
    pthread_once(once, function);
}

/* m68k would align it to 2, which futex refuses. */
static _Alignas(8) pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;

void oct_host_lock_for_reading(void)
{
    pthread_rwlock_rdlock(&lock);
}

void oct_host_unlock_for_reading(void)
{
    pthread_rwlock_unlock(&lock);
}

void oct_host_lock(void)
{
    pthread_rwlock_wrlock(&lock);
}

void oct_host_unlock(void)
{
    pthread_rwlock_unlock(&lock);
}

void oct_host_renew_lock(void)
{
    pthread_rwlock_init(&lock, NULL);
}

static pthread_key_t key;
static bool has_key;

static void create_key(void)
{
    has_key = pthread_key_create(&key, oct_free) == 0;
}

bool oct_host_keep_for_thread(void *block)
{
    static host_once once = HOST_ONCE;
    oct_host_once(&once, create_key);
    void *previous = has_key ? pthread_getspecific(key) : NULL;
    if (!has_key || pthread_setspecific(key, block) != 0)
        return false;
    oct_free(previous);
    return true;
}

#ifndef __EMSCRIPTEN__
void oct_host_unprotect_page(void *page)
{
    mprotect(page, oct_page_size(), PROT_READ | PROT_WRITE);
}

void oct_host_evict_page(void *page)
{
    madvise(page, oct_page_size(), MADV_DONTNEED);
}

uint64_t oct_host_physical_bytes(void)
{
    return (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
}
#endif
#endif
