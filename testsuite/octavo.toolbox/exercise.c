/* What damage.c and the fuzzer do with a file that may hold anything. */
#include "helpers.h"

/* A checksum of all that the current file holds. *is_whole tells whether every resource loaded. */
static size_t digest(bool *is_whole)
{
    size_t sum = 0;
    *is_whole = true;
    for (short i = 1, types = Count1Types(); i <= types; i++) {
        ResType type;
        Get1IndType(&type, i);
        for (short j = 1, count = Count1Resources(type); j <= count; j++) {
            short id;
            Str255 name;
            Handle handle = Get1IndResource(type, j);
            if (!handle) {
                CHECK(ResError() == mapReadErr || ResError() == CantDecompress);
                *is_whole = false;
                continue;
            }
            GetResInfo(handle, &id, NULL, name);
            sum = sum * 31 + type + (size_t)id + name[name[0]] + (size_t)GetResAttrs(handle);
            for (Size k = 0, size = GetHandleSize(handle); k < size; k++)
                sum = sum * 31 + (uint8_t)(*handle)[k];
            ReleaseResource(handle);
        }
    }
    return sum;
}

static void read_other_parts(const FSSpec *spec)
{
    char buffer[1024];
    short file;
    CHECK_EQUAL(FSpGetFInfo(spec, &(FInfo){0}), noErr);
    OSErr result = FSpOpenDF(spec, fsRdPerm, &file);
    CHECK(result == noErr || result == ioErr);
    if (result != noErr)
        return;
    while ((result = FSRead(file, &(long){sizeof buffer}, buffer)) == noErr)
        continue;
    CHECK(result == eofErr && FSClose(file) == noErr);
}

OSErr exercise_file(struct bytes bytes, bool writing)
{
    bool is_whole;
    write_host_file("f", bytes);
    const FSSpec *spec = spec_of("f");
    read_other_parts(spec);
    short file = FSpOpenResFile(spec, writing ? fsCurPerm : fsRdPerm);
    OSErr result = ResError();
    CHECK(file > 0 ? result == noErr : result == eofErr || result == mapReadErr);
    if (file < 0)
        return result;

    size_t sum = digest(&is_whole);
    SetResFileAttrs(file, mapChanged);
    CloseResFile(file);
    CHECK(ResError() == noErr || ResError() == dskFulErr ||
          (ResError() == mapReadErr && !is_whole));
    if (writing) {
        file = open_resource_file("f", fsRdPerm);
        CHECK(digest(&is_whole) == sum);
        CloseResFile(file);
    }
    return is_whole ? noErr : mapReadErr;
}
