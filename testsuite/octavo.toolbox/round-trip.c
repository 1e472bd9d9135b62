/* Random edits of a resource file, beside a model, with purges and reopenings between them. */
#include "helpers.h"

#include <stdio.h>

enum {
    SLOTS = 60,
    TYPES = 4
};

/* A slot's number gives its type; its id and name are its own. */
static struct slot {
    bool is_used;
    short id, attributes;
    char name[24];
    size_t size, tag;
} slots[SLOTS];

static ResType type_of(const struct slot *slot)
{
    return DATA + (ResType)(slot - slots) % TYPES;
}

static void choose_label(struct slot *slot)
{
    slot->id = (short)(((long)test_random_below(1000) - 500) * SLOTS + (slot - slots));
    snprintf(slot->name, sizeof slot->name, "Name \x8E %d", slot->id);
    if (test_random_below(3) == 0)
        slot->name[0] = '\0';
}

static void choose_bytes(struct slot *slot, Handle handle)
{
    slot->size = test_random_size(20000);
    slot->tag = test_random_below(1000);
    SetHandleSize(handle, (Size)slot->size);
    CHECK_EQUAL(MemError(), noErr);
    test_fill(*handle, slot->size, slot->tag);
}

static Handle checked_handle(const struct slot *slot)
{
    short id;
    ResType type;
    Str255 name;
    Handle handle = slot->name[0] && test_random_below(2)
                        ? Get1NamedResource(type_of(slot), P(slot->name))
                        : Get1Resource(type_of(slot), slot->id);
    CHECK(handle && GetHandleSize(handle) == (Size)slot->size);
    CHECK(test_is_filled(*handle, slot->size, slot->tag));
    GetResInfo(handle, &id, &type, name);
    CHECK(id == slot->id && type == type_of(slot) && is_string(name, slot->name));
    CHECK_EQUAL(GetResAttrs(handle) & ~resChanged, slot->attributes);
    HPurge(handle);
    return handle;
}

static void check_all(void)
{
    for (size_t type = 0; type < TYPES; type++) {
        short count = 0;
        for (size_t i = type; i < SLOTS; i += TYPES)
            count = (short)(count + (slots[i].is_used && checked_handle(&slots[i])));
        CHECK_EQUAL(Count1Resources(type_of(&slots[type])), count);
    }
}

static void add(struct slot *slot)
{
    Handle handle = NewHandle(0);
    *slot = (struct slot){.is_used = true};
    choose_label(slot);
    choose_bytes(slot, handle);
    CHECK_RES(AddResource(handle, type_of(slot), slot->id, P(slot->name)), noErr);
    HPurge(handle);
}

static void edit(struct slot *slot)
{
    Handle handle = checked_handle(slot);
    switch (test_random_below(9)) {
    case 0:
        choose_bytes(slot, handle);
        ChangedResource(handle);
        break;
    case 1:
        choose_label(slot);
        SetResInfo(handle, slot->id, P(slot->name));
        break;
    case 2:
        slot->attributes = (short)(test_random() & (resPurgeable | resPreload));
        SetResAttrs(handle, (short)(slot->attributes | (GetResAttrs(handle) & resChanged)));
        break;
    case 3:
        RemoveResource(handle);
        DisposeHandle(handle);
        slot->is_used = false;
        break;
    case 4:
        slot->size = test_random_below(slot->size + 1);
        SetResourceSize(handle, (long)slot->size);
        EmptyHandle(handle);
        break;
    case 5:
        WriteResource(handle);
        break;
    case 6:
        ReleaseResource(handle);
        break;
    case 7:
        EmptyHandle(handle);
        break;
    default:
        DisposeHandle(handle);
    }
    CHECK_EQUAL(ResError(), noErr);
}

static void run(uint64_t seed)
{
    test_seed(seed);
    set_option("mac_heap", "192K");
    short file = new_resource_file("f");
    for (size_t step = 1; step <= test_scaled(8000); step++) {
        struct slot *slot = &slots[test_random_below(SLOTS)];
        (slot->is_used ? edit : add)(slot);
        if (step % 400 == 200)
            CHECK_RES(UpdateResFile(file), noErr);
        if (step % 400 == 0) {
            CHECK_RES(CloseResFile(file), noErr);
            file = open_resource_file("f", fsRdWrPerm);
            check_all();
        }
    }
    CHECK(CheckAllHeaps());
}

static void in_apple_double(void)
{
    run(1);
}

static void in_apple_single(void)
{
    write_host_file("f", apple_single(text_bytes("data"), text_bytes("")));
    run(2);
    CHECK(fork_holds("f", false, text_bytes("data")) && count_entries(".") == 1);
}

static void with_purging_and_scrambling_always(void)
{
    set_option("mac_purge", "1");
    set_option("mac_scramble", "1");
    run(3);
}

int main(void)
{
    RUN_IN_FOLDER(in_apple_double);
    RUN_IN_FOLDER(in_apple_single);
    RUN_IN_FOLDER(with_purging_and_scrambling_always);
    return 0;
}
