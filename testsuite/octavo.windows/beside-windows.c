/* A program that uses Windows' names and the Mac's together. */
#include "test.h"

#include <windows.h>

#include <Carbon.h>
#include <Foundation/NSZone.h>

static void each_LoadResource_is_reached(void)
{
    HMODULE module = LoadLibraryW(L"user32");
    HRSRC version = FindResourceW(module, MAKEINTRESOURCEW(1), MAKEINTRESOURCEW(16));
    CHECK(version && LoadResource(module, version));
    LoadResource(NewHandle(1));
    CHECK_EQUAL(ResError(), resNotFound);
}

static void both_have_one_BOOL(void)
{
    BOOL is_sound = NSZoneCheck(NSCreateZone(0, 0, YES));
    CHECK_EQUAL(is_sound, TRUE);
}

static void the_toolbox_answers_Gestalt(void)
{
    long answer;
    CHECK(Gestalt(gestaltFSAttr, &answer) == noErr && Gestalt(gestaltOSAttr, &answer) == noErr);
    DebugStr(NULL); /* which lies beside the Memory Manager's own Gestalt */
}

int main(void)
{
    RUN(each_LoadResource_is_reached);
    RUN(both_have_one_BOOL);
    RUN(the_toolbox_answers_Gestalt);
    return 0;
}
