/* A handle's owner: its word, and its hooks on disposal and purging. */
#include "helpers.h"

struct record {
    int disposals, purges;
    bool objects;
};

static void note_disposal(Handle handle, void *word)
{
    ((struct record *)word)->disposals++;
    CHECK(!oct_mac_get_owner(handle, NULL));
    /* Even a request that purges all it can leaves the handle whole. */
    bool had_block = *handle;
    CHECK(!NewHandle(maxSize));
    CHECK(!had_block || is_filled(handle, 100, 1));
}

static int note_purge(Handle handle, void *word)
{
    struct record *record = word;
    record->purges++;
    CHECK(is_filled(handle, 100, 1));
    return record->objects;
}

static const struct oct_mac_owner owner = {note_disposal, note_purge};

static Handle owned_handle(struct record *record)
{
    Handle handle = filled_handle(100, 1);
    HPurge(handle);
    CHECK_EQUAL(oct_mac_set_owner(handle, &owner, record), noErr);
    return handle;
}

static void *word_of(Handle handle)
{
    void *word = &word;
    oct_mac_get_owner(handle, &word);
    return word;
}

static void each_handle_keeps_its_own_word(void)
{
    static Handle handles[1000];
    for (size_t i = 0; i < COUNT_OF(handles); i++) {
        if (i % 100 == 0)
            MoreMasterPointers((UInt32)i / 7);
        handles[i] = i % 3 ? NewHandle((Size)i) : NewEmptyHandleSys();
        CHECK(!word_of(handles[i]));
        CHECK_KEEPS(oct_mac_set_owner(handles[i], NULL, &handles[i]));
    }
    for (size_t i = 0; i < COUNT_OF(handles); i++) {
        Handle handle = handles[i], copy = handle;
        EmptyHandle(handle);
        ReallocateHandle(handle, 5000);
        HSetState(handle, 0);
        CHECK(HandToHand(&copy) == noErr && !word_of(copy));
        CHECK(word_of(handle) == &handles[i]);
        DisposeHandle(handle);
        CHECK(!word_of(handle));
    }
    for (size_t i = 0; i < 2 * COUNT_OF(handles); i++)
        CHECK(!word_of(NewHandle(0)));
}

static void words_take_no_room_in_the_zone(void)
{
    Handle handle = NewHandle(1);
    long room = FreeMem();
    oct_mac_set_owner(handle, NULL, &room);
    CHECK_EQUAL(FreeMem(), room);
}

static void disposal_tells_the_owner_once(void)
{
    struct record record = {0};
    CHECK_RESULT(DisposeHandle(owned_handle(&record)), noErr);
    TempDisposeHandle(owned_handle(&record), NULL);
    CHECK(record.disposals == 2 && record.purges == 0);

    Handle handle = owned_handle(&record);
    EmptyHandle(handle);
    DisposeHandle(handle);
    CHECK(record.disposals == 3 && record.purges == 1);

    handle = owned_handle(&record);
    oct_mac_set_owner(handle, NULL, NULL);
    DisposeHandle(handle);
    CHECK(record.disposals == 3 && IsHeapValid());
}

static void the_owner_may_refuse_a_purge(void)
{
    struct record record = {.objects = true};
    Handle handle = owned_handle(&record);
    CHECK_RESULT(EmptyHandle(handle), memPurErr);
    MaxMem(NULL);
    CHECK(record.purges == 2 && is_filled(handle, 100, 1));
    record.objects = false;
    PurgeMem(maxSize);
    CHECK(record.purges == 3 && !*handle && oct_mac_get_owner(handle, NULL) == &owner);
}

static void only_a_handle_has_an_owner(void)
{
    Ptr fake = NewPtrClear(64);
    CHECK_EQUAL(oct_mac_set_owner(NULL, &owner, NULL), nilHandleErr);
    CHECK_EQUAL(oct_mac_set_owner(&fake, &owner, NULL), memWZErr);
    CHECK(!word_of(NULL) && !word_of(&fake) && !word_of((Handle)(void *)fake));
}

static void an_owner_can_borrow_the_current_zone(void)
{
    static char buffer[8000];
    InitZone(NULL, 4, buffer + sizeof buffer, buffer);
    THz inner;
    CHECK_KEEPS(inner = oct_mac_swap_zone(NULL));
    CHECK(inner == (THz)buffer && HandleZone(NewHandle(1)) == ApplicationZone());
    CHECK(!oct_mac_swap_zone(inner) && HandleZone(NewHandle(1)) == inner);
    memset(buffer, 0, sizeof buffer);
    CHECK(!oct_mac_swap_zone(inner) && GetZone() == ApplicationZone());
}

int main(void)
{
    RUN(each_handle_keeps_its_own_word);
    RUN(words_take_no_room_in_the_zone);
    RUN(disposal_tells_the_owner_once);
    RUN(the_owner_may_refuse_a_purge);
    RUN(only_a_handle_has_an_owner);
    RUN(an_owner_can_borrow_the_current_zone);
    return 0;
}
