/* See host.h. */
#ifdef _WIN32
#include "../host.h"

#include <windows.h>

/* Each such function leaves a pointer into this library with another, so it must stay loaded. */
static BOOL CALLBACK call_once(INIT_ONCE *once, void *function, void **unused)
{
    HMODULE self;
    (void)unused;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS,
                       (void *)once, &self);
    (*(void (**)(void))function)();
    return TRUE;
}

void oct_host_once(host_once *once, void (*function)(void))
{
    InitOnceExecuteOnce((INIT_ONCE *)once, call_once, &function, NULL);
}

/* A second reading lock would wait behind a writer that waits for the first. */
static SRWLOCK lock = SRWLOCK_INIT;
static OCT_THREAD_LOCAL unsigned readings;

void oct_host_lock_for_reading(void)
{
    if (OCT_OWN(readings)++ == 0)
        AcquireSRWLockShared(&lock);
}

void oct_host_unlock_for_reading(void)
{
    if (--OCT_OWN(readings) == 0)
        ReleaseSRWLockShared(&lock);
}

void oct_host_lock(void)
{
    AcquireSRWLockExclusive(&lock);
}

void oct_host_unlock(void)
{
    ReleaseSRWLockExclusive(&lock);
}

void oct_host_renew_lock(void)
{
    InitializeSRWLock(&lock);
}

static DWORD slot;

static void WINAPI free_kept_block(void *block)
{
    oct_free(block);
}

static void create_slot(void)
{
    slot = FlsAlloc(free_kept_block);
}

bool oct_host_keep_for_thread(void *block)
{
    static host_once once = HOST_ONCE;
    oct_host_once(&once, create_slot);
    void *previous = FlsGetValue(slot);
    if (!FlsSetValue(slot, block))
        return false;
    oct_free(previous);
    return true;
}

void oct_host_unprotect_page(void *page)
{
    DWORD before;
    VirtualProtect(page, oct_page_size(), PAGE_READWRITE, &before);
}

/* Unlocking a page that is not locked takes it out of the working set. */
void oct_host_evict_page(void *page)
{
    VirtualAlloc(page, oct_page_size(), MEM_RESET, PAGE_READWRITE);
    VirtualUnlock(page, oct_page_size());
}

uint64_t oct_host_physical_bytes(void)
{
    MEMORYSTATUSEX status = {.dwLength = sizeof status};
    GlobalMemoryStatusEx(&status);
    return status.ullTotalPhys;
}
#endif
