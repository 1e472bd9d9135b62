/* Resources as handles: tight heaps, callbacks, disposal and threads. */
#include "helpers.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

#define COUNT ((short)40)
#define SIZE  20000

static bool is_filled(Handle handle, size_t tag)
{
    return handle && GetHandleSize(handle) == SIZE && test_is_filled(*handle, SIZE, tag);
}

/* Returns a file of purgeable resources, each filled with its id. */
static short open_filled_file(void)
{
    short file = new_resource_file("f");
    for (short id = 0; id < COUNT; id++) {
        Handle handle = NewHandle(SIZE);
        test_fill(*handle, SIZE, (size_t)id);
        AddResource(handle, DATA, id, NULL);
        SetResAttrs(handle, resPurgeable | resChanged);
        WriteResource(handle);
        CHECK_RES(ReleaseResource(handle), noErr);
    }
    CHECK_RES(CloseResFile(file), noErr);
    return open_resource_file("f", fsRdWrPerm);
}

static void a_tight_heap_purges_and_load_resource_brings_back(void)
{
    Handle handles[COUNT];
    size_t purged = 0;
    set_option("mac_heap", "256K");
    open_filled_file();
    for (short id = 0; id < COUNT; id++)
        CHECK(is_filled(handles[id] = GetResource(DATA, id), (size_t)id));
    for (size_t id = 0; id < COUNT; id++) {
        purged += !*handles[id];
        CHECK_RES(LoadResource(handles[id]), noErr);
        CHECK(is_filled(handles[id], id));
    }
    CHECK(purged >= COUNT - 13);
}

static void no_room_gives_mem_full(void)
{
    Handle handle;
    short id = 1;
    set_option("mac_heap", "256K");
    open_filled_file();
    Handle purged = GetResource(DATA, 0);
    while ((handle = GetResource(DATA, id++)))
        HNoPurge(handle);
    CHECK(ResError() == memFullErr && !*purged);
    CHECK_RES(LoadResource(purged), memFullErr);
    ReleaseResource(GetResource(DATA, 1));
    CHECK(is_filled(GetResource(DATA, 0), 0));
}

static void ignore_purge(Handle handle)
{
    (void)handle;
}

static void change_all_and_reopen(void)
{
    short file = open_filled_file();
    for (short id = 0; id < COUNT; id++) {
        Handle handle = GetResource(DATA, id);
        ChangedResource(handle);
        test_fill(*handle, SIZE, (size_t)id + 100);
    }
    for (short id = 0; id < COUNT; id += 2)
        CHECK(is_filled(GetResource(DATA, id), (size_t)id + 100));
    CHECK_RES(CloseResFile(file), noErr);
    open_resource_file("f", fsRdPerm);
    for (short id = 0; id < COUNT; id++)
        CHECK(is_filled(GetResource(DATA, id), (size_t)id + 100));
}

static void changes_survive_a_tight_heap(void)
{
    set_option("mac_heap", "256K");
    ApplicationZone()->purgeProc = ignore_purge;
    change_all_and_reopen();
}

static void changes_survive_purging_and_scrambling_always(void)
{
    set_option("mac_purge", "1");
    set_option("mac_scramble", "1");
    change_all_and_reopen();
}

static void set_res_purge_writes_before_the_purge(void)
{
    open_filled_file();
    SetResPurge(true);
    Handle handle = GetResource(DATA, 0), other = NewHandle(1);
    test_fill(*handle, SIZE, 7);
    HPurge(other);
    CHECK_RES(ChangedResource(handle), noErr);
    CHECK_RES(PurgeMem(maxSize), noErr);
    CHECK(!*handle && !*other && GetResAttrs(handle) == resPurgeable);
    CHECK(is_filled(GetResource(DATA, 0), 7));
    SetResPurge(false);
    CHECK(!ApplicationZone()->purgeProc);
}

static void an_added_resource_survives_whatever_happens_to_its_handle(void)
{
    short file = new_resource_file("f");
    EmptyHandle(add_text(DATA, 0, "", "text"));
    DisposeHandle(add_text(DATA, 1, "", "text"));
    for (short id = 2; id < 6; id++)
        SetResAttrs(add_text(DATA, id, "", "text"), resPurgeable);
    EmptyHandle(GetResource(DATA, 2));
    ReleaseResource(GetResource(DATA, 3));
    DetachResource(GetResource(DATA, 4));
    CHECK_RES(CloseResFile(file), noErr);
    open_resource_file("f", fsRdPerm);
    for (short id = 0; id < 6; id++)
        CHECK(holds_text(GetResource(DATA, id), "text"));
}

static void a_disposed_handle_leaves_the_map(void)
{
    Handle others[200];
    short file = open_filled_file();
    DisposeHandle(GetResource(DATA, 0));
    for (size_t i = 0; i < COUNT_OF(others); i++)
        others[i] = text_handle("other");
    CHECK(is_filled(GetResource(DATA, 0), 0));
    CloseResFile(file);
    for (size_t i = 0; i < COUNT_OF(others); i++)
        CHECK(holds_text(others[i], "other"));
}

static void a_map_outlives_its_zone(void)
{
    CloseResFile(open_filled_file());
    Ptr buffer = NewPtr(100000);
    InitZone(NULL, 8, buffer + 100000, buffer);
    short file = open_resource_file("f", fsRdPerm);
    CHECK(HandleZone(GetResource(DATA, 0)) == (THz)buffer && GetResource(DATA, 1));
    SetZone(ApplicationZone());
    DisposePtr(buffer);
    CHECK(is_filled(GetResource(DATA, 0), 0));
    CHECK_RES(CloseResFile(file), noErr);
}

static void a_failed_read_leaves_the_handle_empty(void)
{
    write_host_file("f", sample_fork());
    open_resource_file("f", fsRdPerm);
    Handle handle = GetResource(DATA, 128);
    EmptyHandle(handle);
    CHECK(truncate("f", 0) == 0);
    CHECK_RES(LoadResource(handle), mapReadErr);
    CHECK(!*handle && HomeResFile(handle) == CurResFile());
}

static Handle ballast[COUNT], wanted;
static int mischief;

static long meddle(Size needed)
{
    (void)needed;
    SetGrowZone(NULL);
    for (size_t i = 0; ballast[i]; i++)
        DisposeHandle(ballast[i]);
    if (mischief == 0)
        CloseResFile(CurResFile());
    if (mischief == 1)
        RemoveResource(GetResource(DATA, 0));
    if (mischief == 2)
        ReleaseResource(GetResource(DATA, 0));
    if (mischief == 3)
        HNoPurge(wanted = GetResource(DATA, 0));
    return 1;
}

static void the_grow_zone_function_may_meddle_with_the_resource_being_loaded(void)
{
    set_option("mac_heap", "256K");
    for (int round = 0; round < 8; round++) {
        short file = open_filled_file();
        if (round % 2)
            EmptyHandle(GetResource(DATA, 0));
        mischief = round / 2;
        for (size_t i = 0; (ballast[i] = NewHandle(SIZE));)
            i++;
        SetGrowZone(meddle);
        Handle handle = GetResource(DATA, 0);
        CHECK(mischief < 2 ? !handle && ResError() == resNotFound : is_filled(handle, 0));
        CHECK(!GetGrowZone() && (mischief != 3 || handle == wanted));
        CloseResFile(file);
        CHECK(CheckAllHeaps() && FSpDelete(spec_of("f")) == noErr);
    }
}

static atomic_bool is_done;

static void *squeeze(void *unused)
{
    while (!is_done)
        DisposeHandle(NewHandle(150000));
    return unused;
}

/* Returns a resource that no other thread can purge or move. */
static Handle get_locked(short id)
{
    for (;;) {
        Handle handle = GetResource(DATA, id);
        CHECK(handle || ResError() == memFullErr);
        HLock(handle);
        if (MemError() == noErr)
            return GetResource(DATA, id); /* waits for a purge that is still copying the bytes */
    }
}

static void *count_up(void *first)
{
    for (size_t round = 0; round < test_scaled(100); round++) {
        for (short id = (short)(intptr_t)first; id < COUNT; id += 2) {
            Handle handle = get_locked(id);
            CHECK(is_filled(handle, (size_t)id + round));
            test_fill(*handle, SIZE, (size_t)id + round + 1);
            CHECK_RES(ChangedResource(handle), noErr);
            HUnlock(handle);
        }
    }
    return NULL;
}

static void other_threads_purges_lose_no_change(void)
{
    pthread_t squeezer, counter;
    set_option("mac_heap", "384K");
    open_filled_file();
    CHECK(pthread_create(&squeezer, NULL, squeeze, NULL) == 0);
    CHECK(pthread_create(&counter, NULL, count_up, (void *)1) == 0);
    count_up(NULL);
    pthread_join(counter, NULL);
    is_done = true;
    pthread_join(squeezer, NULL);
}

static void *reload_until_done(void *unused)
{
    while (!is_done)
        EmptyHandle(GetResource(DATA, 0));
    return unused;
}

static void a_child_can_go_on_whenever_it_is_forked(void)
{
    pthread_t loader;
    int status;
    open_filled_file();
    CHECK(pthread_create(&loader, NULL, reload_until_done, NULL) == 0);
    for (size_t i = 0; i < test_scaled(100); i++) {
        if (fork() == 0)
            _exit(!is_filled(GetResource(DATA, 1), 1));
        CHECK(wait(&status) > 0 && status == 0);
    }
    is_done = true;
    pthread_join(loader, NULL);
}

int main(void)
{
    RUN_IN_FOLDER(a_tight_heap_purges_and_load_resource_brings_back);
    RUN_IN_FOLDER(no_room_gives_mem_full);
    RUN_IN_FOLDER(changes_survive_a_tight_heap);
    RUN_IN_FOLDER(changes_survive_purging_and_scrambling_always);
    RUN_IN_FOLDER(set_res_purge_writes_before_the_purge);
    RUN_IN_FOLDER(an_added_resource_survives_whatever_happens_to_its_handle);
    RUN_IN_FOLDER(a_disposed_handle_leaves_the_map);
    RUN_IN_FOLDER(a_map_outlives_its_zone);
    RUN_IN_FOLDER(a_failed_read_leaves_the_handle_empty);
    RUN_IN_FOLDER(the_grow_zone_function_may_meddle_with_the_resource_being_loaded);
    RUN_IN_FOLDER(other_threads_purges_lose_no_change);
    RUN_IN_FOLDER(a_child_can_go_on_whenever_it_is_forked);
    return 0;
}
