/* The Resource Manager's calls, one by one. */
#include "helpers.h"

#include <stdio.h>

static short open_sample(SInt8 permission)
{
    write_host_file("sample", sample_fork());
    return open_resource_file("sample", permission);
}

static short reopen(short file, const char *name)
{
    CHECK_RES(CloseResFile(file), noErr);
    return open_resource_file(name, fsRdWrPerm);
}

static void at_first_only_the_system_file_is_open(void)
{
    CHECK(CurResFile() == kSystemResFile && CountTypes() == 0);
    CHECK_RES(CloseResFile(0), noErr);
    CHECK_RES(UpdateResFile(0), noErr);
    CHECK_RES(AddResource(text_handle("x"), DATA, 1, NULL), wrPermErr);
    CHECK_RES(CloseResFile(99), resFNotFound);
    CHECK_RES(UseResFile(99), resFNotFound);
    CHECK_RES(UpdateResFile(99), resFNotFound);
    CHECK_RES(GetResFileAttrs(99), resFNotFound);
    CHECK_RES(SetResFileAttrs(99, 0), noErr);
}

static void opening_and_creating_give_their_errors(void)
{
    CHECK(OpenResFile(P("f")) == -1 && ResError() == fnfErr);
    CHECK_RES(OpenResFile(P(":no:f")), dirNFErr);
    write_host_file("f", text_bytes("data"));
    CHECK_RES(OpenResFile(P("f")), eofErr);
    CHECK_EQUAL(count_entries("."), 1);
    CHECK_RES(CreateResFile(P("F")), noErr);
    CHECK_RES(HCreateResFile(0, 0, P("f")), dupFNErr);
    CHECK(CurResFile() == 0 && host_file_holds("f", text_bytes("data")));
    short file = HOpenResFile(0, 0, P("f"), fsWrPerm);
    CHECK(file > 0 && CurResFile() == file && Count1Types() == 0);
    CHECK_RES(CreateResFile(P("f")), dupFNErr);
    CHECK(FSClose(file) == fBsyErr && FSpDelete(spec_of("f")) == fBsyErr);
}

static void the_chain_is_searched_from_the_current_file(void)
{
    short old = new_resource_file("old");
    Handle one = add_text(DATA, 1, "a", "old 1"), two = add_text(DATA, 2, "b", "old 2");
    short middle = new_resource_file("middle");
    Handle shadow = add_text(DATA, 1, "a", "middle 1");
    short top = new_resource_file("top");
    Handle text = add_text(TEXT, 1, "", "top"), three = add_text(DATA, 3, "", "top 3");

    UseResFile(middle);
    CHECK(GetResource(DATA, 1) == shadow && GetResource(DATA, 2) == two);
    CHECK(GetNamedResource(DATA, P("A")) == shadow && GetNamedResource(DATA, P("b")) == two);
    CHECK(!GetResource(DATA, 3) && ResError() == resNotFound);
    CHECK(!Get1Resource(DATA, 2) && !Get1NamedResource(DATA, P("b")) && ResError() == resNotFound);
    CHECK(!GetResource(TEXT, 1) && ResError() == noErr);
    CHECK(CountResources(DATA) == 4 && Count1Resources(DATA) == 1 && Count1Resources(TEXT) == 0);
    CHECK(GetIndResource(DATA, 1) == three && GetIndResource(DATA, 3) == one);
    CHECK(Get1IndResource(DATA, 1) == shadow && HomeResFile(text) == top);
    CHECK(!GetIndResource(DATA, 5) && !Get1IndResource(DATA, 0) && ResError() == resNotFound);

    ResType types[4];
    GetIndType(&types[0], 1);
    GetIndType(&types[1], 2);
    GetIndType(&types[2], 3);
    Get1IndType(&types[3], 1);
    CHECK(CountTypes() == 2 && Count1Types() == 1);
    CHECK(types[0] == TEXT && types[1] == DATA && types[2] == 0 && types[3] == DATA);
    CHECK_RES(RemoveResource(one), rmvResFailed);

    CHECK(OpenResFile(P("OLD")) == old && CurResFile() == old && GetIndResource(DATA, 1) == three);
    UseResFile(middle);
    CloseResFile(middle);
    CHECK(CurResFile() == old && GetResource(DATA, 1) == one && !IsHandleValid(shadow));
}

static void a_reader_has_a_map_of_its_own(void)
{
    short writer = open_sample(fsRdWrPerm), reader = open_resource_file("sample", fsRdPerm);
    CHECK(reader != writer);
    UseResFile(writer);
    RemoveResource(Get1Resource(DATA, 128));
    CHECK_RES(UpdateResFile(writer), noErr);
    UseResFile(reader);
    check_sample_resources();
}

static void names_ignore_case_but_not_accents_and_the_first_duplicate_wins(void)
{
    short file = new_resource_file("f");
    Handle first = add_text(DATA, 9, "caf\x8E", "first");
    add_text(DATA, 1, "CAF\x83", "second");
    add_text(DATA, 1, "", "third");
    CHECK(GetNamedResource(DATA, P("CAF\x83")) == first && !GetNamedResource(DATA, P("cafe")));
    CHECK(holds_text(GetResource(DATA, 1), "second") && !GetNamedResource(DATA, P("")));
    SetResInfo(first, 1, NULL);
    CHECK(GetResource(DATA, 1) == first && !GetResource(DATA, 9) && !GetResource(CODE("data"), 1));
    reopen(file, "f");
    CHECK(holds_text(GetResource(DATA, 1), "first") &&
          holds_text(GetIndResource(DATA, 3), "third"));
    CHECK(holds_text(GetNamedResource(DATA, P("Caf\x8E")), "first"));
}

static void loading_can_be_put_off(void)
{
    open_sample(fsRdPerm);
    SetResLoad(false);
    Handle handle = GetResource(DATA, 128);
    CHECK(handle && !*handle && GetResourceSizeOnDisk(handle) == 3 && !*handle);
    CHECK(GetMaxResourceSize(handle) == 3 && SizeResource(handle) == 3 && MaxSizeRsrc(handle) == 3);
    CHECK_RES(LoadResource(handle), noErr);
    CHECK(holds_text(handle, "one") && HGetState(handle) == 0x20);
    EmptyHandle(handle);
    SetResLoad(true);
    CHECK(GetResource(DATA, 128) == handle && holds_text(handle, "one"));
    HLock(handle);
    CHECK(GetResource(DATA, 128) == handle && (UInt8)HGetState(handle) == 0xA0);
}

static void attributes_act_at_each_load(void)
{
    static const short attributes[] = {resPurgeable, resLocked, resSysHeap, resPreload};
    short file = new_resource_file("f");
    for (short id = 0; id < 4; id++)
        SetResAttrs(add_text(DATA, id, "", "text"), attributes[id]);
    reopen(file, "f");
    SetResLoad(false);
    CHECK(!*GetResource(DATA, 0) && holds_text(GetResource(DATA, 3), "text"));
    SetResLoad(true);
    SetZone(SystemZone());
    Handle purgeable = GetResource(DATA, 0);
    CHECK(GetZone() == SystemZone() && HandleZone(GetResource(DATA, 1)) == ApplicationZone());
    SetZone(ApplicationZone());
    CHECK(HGetState(purgeable) == 0x60 && (UInt8)HGetState(GetResource(DATA, 1)) == 0xA0);
    CHECK(HandleZone(GetResource(DATA, 2)) == SystemZone());
    PurgeMem(maxSize);
    CHECK(!*purgeable && GetResAttrs(purgeable) == resPurgeable);
    LoadResource(purgeable);
    CHECK(holds_text(purgeable, "text") && HGetState(purgeable) == 0x60);
}

static void release_and_detach_respect_changes(void)
{
    open_sample(fsRdWrPerm);
    Handle handle = GetResource(DATA, 128);
    HLock(handle);
    CHECK_RES(ReleaseResource(handle), noErr);
    CHECK(!IsHandleValid(handle));
    handle = GetResource(DATA, 128);
    **handle = 'O';
    ChangedResource(handle);
    CHECK_RES(ReleaseResource(handle), noErr);
    CHECK_RES(DetachResource(handle), resAttrErr);
    CHECK_RES(WriteResource(handle), noErr);
    HLock(handle);
    CHECK_RES(DetachResource(handle), noErr);
    CHECK((UInt8)HGetState(handle) == 0x80 && HomeResFile(handle) == -1);
    **handle = '!';
    CHECK(GetResource(DATA, 128) != handle && holds_text(GetResource(DATA, 128), "One"));
}

static void other_handles_are_not_resources(void)
{
    Handle plain = text_handle("x"), handles[] = {NULL, plain};
    HSetRBit(plain);
    open_sample(fsRdWrPerm);
    for (size_t i = 0; i < COUNT_OF(handles); i++) {
        void (*calls[])(Handle) = {MacLoadResource, ReleaseResource, DetachResource,
                                   ChangedResource, WriteResource};
        short id;
        ResType type;
        Str255 name = {1};
        for (size_t j = 0; j < COUNT_OF(calls); j++)
            CHECK_RES((CurResFile(), calls[j](handles[i])), resNotFound);
        CHECK_RES(RmveResource(handles[i]), rmvResFailed);
        CHECK_RES(GetResInfo(handles[i], &id, &type, name), resNotFound);
        CHECK(id == -1 && type == 0 && name[0] == 0 && GetResAttrs(handles[i]) == 0);
        CHECK_EQUAL(GetResourceSizeOnDisk(handles[i]), -1);
    }
    CHECK(holds_text(plain, "x"));
    CHECK_RES(AddResource(NULL, DATA, 1, NULL), addResFailed);
    CHECK_RES(AddResource(GetResource(DATA, 128), DATA, 1, NULL), addResFailed);
}

static void data_is_taken_when_it_is_written(void)
{
    short file = new_resource_file("f");
    Handle handle = add_text(DATA, 1, "", "a"), removed = add_text(DATA, 2, "", "removed");
    CHECK(GetResAttrs(handle) == resChanged && HGetState(handle) == 0x20);
    CHECK_EQUAL(GetResFileAttrs(file), mapChanged);
    PtrAndHand("bc", handle, 2);
    CHECK_EQUAL(GetResourceSizeOnDisk(handle), 3);
    AddResource(NewEmptyHandle(), DATA, 3, NULL);
    CHECK_RES(RemoveResource(removed), noErr);
    CHECK_RES(UpdateResFile(file), noErr);
    CHECK(GetResAttrs(handle) == 0 && GetResFileAttrs(file) == 0);
    **handle = '!';
    reopen(file, "f");
    CHECK(holds_text(GetResource(DATA, 1), "abc") && holds_text(GetResource(DATA, 3), ""));
    CHECK(!GetResource(DATA, 2) && holds_text(removed, "removed") && HGetState(removed) == 0);
}

static void a_protected_resource_does_not_change(void)
{
    open_sample(fsRdWrPerm);
    Handle handle = GetResource(DATA, 128);
    SetResAttrs(handle, resProtected);
    CHECK_RES(ChangedResource(handle), resAttrErr);
    CHECK_RES(SetResInfo(handle, 1, NULL), resAttrErr);
    CHECK_RES(SetResourceSize(handle, 1), resAttrErr);
    CHECK_RES(RemoveResource(handle), rmvResFailed);
    CHECK_RES(WriteResource(handle), noErr);
    CHECK_EQUAL(GetResAttrs(handle), resProtected);
}

static void only_the_programs_own_map_read_only_counts(void)
{
    struct bytes fork = sample_fork();
    set_number(fork, number_at(fork, 4, 4) + 22, 0x1000 | mapReadOnly | mapChanged, 2);
    write_host_file("f", fork);
    short file = open_resource_file("f", fsRdWrPerm);
    CHECK_EQUAL(GetResFileAttrs(file), 0x1000);
    add_text(DATA, 1, "", "added");
    SetResFileAttrs(file, 0x1000 | mapReadOnly);
    CHECK_RES(UpdateResFile(file), noErr);
    CHECK(host_file_holds("f", fork));
    SetResFileAttrs(file, 0x1000);
    reopen(file, "f");
    fork = read_host_file("f");
    CHECK(GetResource(DATA, 1) && number_at(fork, number_at(fork, 4, 4) + 22, 2) == 0x1080);
}

static void partial_calls_act_on_the_stored_bytes(void)
{
    char part[4] = "";
    short file = open_sample(fsRdWrPerm);
    Handle handle = GetResource(DATA, 128);
    CHECK_RES(ReadPartialResource(handle, 1, part, 2), noErr);
    CHECK(strcmp(part, "ne") == 0);
    CHECK_RES(ReadPartialResource(handle, 2, part, 2), inputOutOfBounds);
    CHECK_RES(ReadPartialResource(handle, -1, part, 1), inputOutOfBounds);
    CHECK_RES(WritePartialResource(handle, 3, "self", 4), inputOutOfBounds);
    CHECK_RES(SetResourceSize(handle, -1), inputOutOfBounds);
    CHECK_RES(SetResourceSize(handle, 7), noErr);
    CHECK_RES(WritePartialResource(handle, 3, "self", 4), noErr);
    CHECK(holds_text(handle, "one") && GetResourceSizeOnDisk(handle) == 7);
    reopen(file, "sample");
    CHECK(holds_text(GetResource(DATA, 128), "oneself"));
}

static void strings_come_from_resources(void)
{
    Str255 string;
    Handle list;
    short file = new_resource_file("f");
    add_text(CODE("STR "), 1, "", "\2hi");
    PtrToHand("\0\4\1a\0\2bc\5cut", &list, 12);
    AddResource(list, CODE("STR#"), 1, NULL);
    reopen(file, "f");
    CHECK(is_string(*GetString(1), "hi") && (Handle)GetString(1) == GetResource(CODE("STR "), 1));
    SetResLoad(false);
    const char *expected[] = {"", "a", "", "bc", "", ""};
    for (short i = 0; i < 6; i++) {
        string[0] = 9;
        GetIndString(string, 1, i);
        CHECK(is_string(string, expected[i]));
    }
    GetIndString(string, 2, 1);
    CHECK(string[0] == 0 && ResError() == resNotFound);
}

static void a_compressed_resource_is_kept_but_not_loaded(void)
{
    short file = new_resource_file("f");
    SetResAttrs(add_text(DATA, 1, "", "\xA8\x9F\x65\x72 packed"), 1);
    SetResAttrs(add_text(DATA, 2, "", "plain"), 1);
    file = reopen(file, "f");
    add_text(DATA, 3, "", "more");
    reopen(file, "f");
    CHECK(!GetResource(DATA, 1) && ResError() == CantDecompress);
    CHECK(holds_text(GetResource(DATA, 2), "plain"));
}

static void a_file_holds_2727_resources(void)
{
    char name[16];
    short file = new_resource_file("f"), ids[2727];
    for (size_t i = 0; i < COUNT_OF(ids); i++) {
        ids[i] = UniqueID(DATA);
        snprintf(name, sizeof name, "name %zu", i);
        CHECK(ids[i] >= 128);
        add_text(DATA, ids[i], name, name);
    }
    Handle refused = text_handle("one too many");
    CHECK_RES(AddResource(refused, DATA, 1, NULL), addResFailed);
    CHECK_EQUAL(HGetState(refused), 0);
    reopen(file, "f");
    for (size_t i = 0; i < COUNT_OF(ids); i++) {
        snprintf(name, sizeof name, "name %zu", i);
        Handle handle = GetResource(DATA, ids[i]);
        CHECK(holds_text(handle, name) && GetNamedResource(DATA, P(name)) == handle);
    }
    for (int i = 0; i < 40000; i++)
        CHECK(!Get1Resource(DATA, Unique1ID(DATA)));
}

static void names_and_data_past_the_formats_limits_are_refused_at_once(void)
{
    Str255 name = {255};
    short file = new_resource_file("f"), count = 0;
    do
        AddResource(NewHandle(0), TEXT, count++, name);
    while (ResError() == noErr);
    CHECK(ResError() == addResFailed && count == 256);

    Handle large = NewHandleClear(17 * MIB);
    (*large)[17 * MIB - 1] = 'z';
    CHECK_RES(AddResource(large, DATA, 1, NULL), noErr);
    Handle small = add_text(DATA, 2, "", "after it");
    CHECK_RES(AddResource(NewHandle(16 * MIB), DATA, 3, NULL), addResFailed);
    Handle grown = add_text(DATA, 4, "", "");
    SetHandleSize(grown, 16 * MIB);
    CHECK_RES(ChangedResource(grown), dskFulErr);
    CHECK_RES(UpdateResFile(file), dskFulErr);
    RemoveResource(grown);
    CHECK(holds_text(small, "after it"));
    reopen(file, "f");
    CHECK((*GetResource(DATA, 1))[17 * MIB - 1] == 'z' && Count1Resources(TEXT) == 255);
    CHECK(holds_text(GetResource(DATA, 2), "after it"));
}

int main(void)
{
    RUN_IN_FOLDER(at_first_only_the_system_file_is_open);
    RUN_IN_FOLDER(opening_and_creating_give_their_errors);
    RUN_IN_FOLDER(the_chain_is_searched_from_the_current_file);
    RUN_IN_FOLDER(a_reader_has_a_map_of_its_own);
    RUN_IN_FOLDER(names_ignore_case_but_not_accents_and_the_first_duplicate_wins);
    RUN_IN_FOLDER(loading_can_be_put_off);
    RUN_IN_FOLDER(attributes_act_at_each_load);
    RUN_IN_FOLDER(release_and_detach_respect_changes);
    RUN_IN_FOLDER(other_handles_are_not_resources);
    RUN_IN_FOLDER(data_is_taken_when_it_is_written);
    RUN_IN_FOLDER(a_protected_resource_does_not_change);
    RUN_IN_FOLDER(only_the_programs_own_map_read_only_counts);
    RUN_IN_FOLDER(partial_calls_act_on_the_stored_bytes);
    RUN_IN_FOLDER(strings_come_from_resources);
    RUN_IN_FOLDER(a_compressed_resource_is_kept_but_not_loaded);
    RUN_IN_FOLDER(a_file_holds_2727_resources);
    RUN_IN_FOLDER(names_and_data_past_the_formats_limits_are_refused_at_once);
    return 0;
}
