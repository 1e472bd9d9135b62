/* Old header names in any case, four-character codes, and a spill file as libjpeg keeps one. */
#include <Events.h>
#include <Packages.h>
#include <Strings.h>
#include <errors.h>
#include <folders.h>
#include <gestalt.h>
#include <script.h>

int main(void)
{
    char name[] = "spill";
    FSSpec spec;
    FInfo info;
    EventRecord event;
    short volume, file;
    long answer, folder, count = 4;

    event.when = TickCount();
    if (Gestalt('fs  ', &answer) != noErr || event.when > TickCount() ||
        FindFolder(kOnSystemDisk, 'temp', kCreateFolder, &volume, &folder) != noErr ||
        FSMakeFSSpec(volume, folder, c2pstr(name), &spec) != fnfErr ||
        FSpCreate(&spec, 'ttxt', 'TEXT', smSystemScript) != noErr ||
        FSpGetFInfo(&spec, &info) != noErr || info.fdType != 'TEXT' ||
        FSpOpenDF(&spec, fsRdWrPerm, &file) != noErr || FSWrite(file, &count, "data") != noErr ||
        FSClose(file) != noErr)
        return 1;
    return FSpDelete(&spec);
}
