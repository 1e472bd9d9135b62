/* Several threads, fork, and each thread's stack. */
#include "helpers.h"

#include <octavo-system.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

static pthread_t start(void *(*function)(void *), void *argument)
{
    pthread_t thread;
    CHECK_EQUAL(pthread_create(&thread, NULL, function, argument), 0);
    return thread;
}

static void *fail_in_the_system_zone(void *unused)
{
    CHECK(MemError() == noErr && GetZone() == ApplicationZone());
    SetZone(SystemZone());
    CHECK(!NewPtr(-1));
    return unused;
}

static void the_result_code_and_current_zone_are_per_thread(void)
{
    HLock(NULL);
    pthread_join(start(fail_in_the_system_zone, NULL), NULL);
    CHECK(MemError() == nilHandleErr && GetZone() == ApplicationZone());
}

static atomic_int purges;

static void count_purge(Handle handle)
{
    (void)handle;
    purges++;
}

/* Locks the handle, and returns false if it has been purged. */
static bool check_and_lock(Handle handle, size_t tag)
{
    HLock(handle);
    if (MemError() == nilHandleErr)
        return false;
    CHECK(test_is_filled(*handle, (size_t)GetHandleSize(handle), tag));
    return true;
}

static void renew(Handle handle, size_t tag)
{
    Size size = (Size)test_random_below(30000);
    if (check_and_lock(handle, tag)) {
        HSetState(handle, 0);
        SetHandleSize(handle, size);
    } else {
        ReallocateHandle(handle, size);
    }
    HLock(handle);
    if (MemError() == noErr) {
        test_fill(*handle, (size_t)GetHandleSize(handle), tag);
        HSetState(handle, test_random_below(2) ? kHandlePurgeableMask : 0);
    }
}

static void *churn(void *seed)
{
    Handle handles[24];
    test_seed((uintptr_t)seed);
    for (size_t i = 0; i < COUNT_OF(handles); i++)
        CHECK((handles[i] = NewEmptyHandle()));
    for (int step = 0; step < 1500; step++) {
        size_t i = test_random_below(COUNT_OF(handles));
        renew(handles[i], (uintptr_t)seed * 100 + i);
        DisposePtr(NewPtr((Size)test_random_size(10000)));
        DisposeHandle(NewHandle((Size)test_random_size(10000)));
    }
    for (size_t i = 0; i < COUNT_OF(handles); i++)
        CHECK_RESULT(DisposeHandle(handles[i]), noErr);
    return NULL;
}

static void threads_share_a_tight_zone(void)
{
    pthread_t threads[4];
    set_option("mac_heap", "1M");
    GetZone()->purgeProc = count_purge;
    MoreMasterPointers(200);
    long free = FreeMem();
    for (uintptr_t i = 0; i < COUNT_OF(threads); i++)
        threads[i] = start(churn, (void *)(i + 1));
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        pthread_join(threads[i], NULL);
    CHECK(purges > 0 && CheckAllHeaps());
    CHECK_EQUAL(FreeMem(), free);
}

static void *lock_handle(void *handle)
{
    CHECK_RESULT(HLock(handle), noErr);
    return NULL;
}

static void let_another_thread_lock(Handle handle)
{
    pthread_join(start(lock_handle, handle), NULL);
}

static void a_handle_locked_during_its_purge_procedure_survives(void)
{
    Handle handle = filled_handle(100, 1);
    GetZone()->purgeProc = let_another_thread_lock;
    HPurge(handle);
    PurgeMem(maxSize);
    CHECK(is_filled(handle, 100, 1) && CheckAllHeaps());
}

static void (*meddle)(Handle);

static void *meddle_with(void *handle)
{
    meddle(handle);
    CHECK_EQUAL(MemError(), noErr);
    /* This would take the block's place, if that were free. */
    Handle other = filled_handle(20000, 2);
    CompactMem(maxSize);
    DisposeHandle(other);
    return NULL;
}

static void save_while_another_thread_meddles(Handle handle)
{
    Ptr place = *handle;
    pthread_join(start(meddle_with, handle), NULL);
    CHECK(*handle == place && test_is_filled(place, 20000, 1) && CheckAllHeaps());
    CHECK_RESULT(GetHandleSize(handle), noErr);
    purges++;
}

static void cut_short(Handle handle)
{
    SetHandleSize(handle, 10);
}

static void replace(Handle handle)
{
    ReallocateHandle(handle, 10);
}

static void lock_and_dispose(Handle handle)
{
    HLock(handle);
    DisposeHandle(handle);
}

static Handle purged_during(void (*call)(Handle))
{
    Handle handle = filled_handle(20000, 1);
    int before = purges;
    meddle = call;
    HPurge(handle);
    PurgeMem(maxSize);
    CHECK(purges == before + 1 && CheckAllHeaps());
    return handle;
}

static void a_handle_outlives_its_purge_procedure(void)
{
    GetZone()->purgeProc = save_while_another_thread_meddles;
    long free = FreeMem();
    CHECK(!*purged_during(EmptyHandle) && !*purged_during(cut_short));
    CHECK(!*purged_during(DisposeHandle) && !*purged_during(lock_and_dispose));
    CHECK_EQUAL(FreeMem(), free);
    CHECK(is_filled(purged_during(replace), 10, 1) && FreeMem() > free - 10000);

    Handle disposed = purged_during(DisposeHandle);
    if (!oct_is_checking())
        CHECK_RESULT(HLock(disposed), memWZErr);
}

static atomic_bool stopping;

static void *allocate_until_stopped(void *unused)
{
    while (!stopping)
        DisposeHandle(NewHandle(100));
    return unused;
}

static void allocate(void)
{
    CHECK(NewHandle(10));
}

static void a_child_of_fork_can_allocate(void)
{
    pthread_atfork(allocate, allocate, allocate);
    pthread_t thread = start(allocate_until_stopped, NULL);
    for (int i = 0; i < 30; i++) {
        int status;
        pid_t child = fork();
        if (child == 0)
            _exit(NewHandle(100) && CheckAllHeaps() ? 0 : 1);
        CHECK(waitpid(child, &status, 0) == child && status == 0);
    }
    stopping = true;
    pthread_join(thread, NULL);
}

/* Returns the depth reached. An overstated figure would run off the stack. */
static int descend(void)
{
    volatile char frame[2000];
    frame[0] = frame[sizeof frame - 1] = 1;
    return StackSpace() > 4000 ? descend() + frame[0] : 0;
}

static void *use_the_whole_stack(void *unused)
{
    long space = StackSpace();
    CHECK(space > 0 && (space > 100 << 20 || descend() > space / 2500));
    return unused;
}

static void stack_space_can_all_be_used(void)
{
    test_need_whole_maps();
    if (OCT_OS_WASM)
        test_unsupported("WebAssembly has a second stack, which StackSpace cannot see");
    use_the_whole_stack(NULL);
    pthread_join(start(use_the_whole_stack, NULL), NULL);
}

int main(void)
{
    RUN(the_result_code_and_current_zone_are_per_thread);
    RUN(threads_share_a_tight_zone);
    RUN(a_handle_locked_during_its_purge_procedure_survives);
    RUN(a_handle_outlives_its_purge_procedure);
    RUN(a_child_of_fork_can_allocate);
    RUN(stack_space_can_all_be_used);
    return 0;
}
