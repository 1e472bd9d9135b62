/* Defines malloc on top of NewPtr, as many old programs do, and its own Toolbox calls. */
#include <Carbon.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int calls;

void *malloc(size_t size)
{
    calls++;
    return NewPtr((Size)size);
}

void *calloc(size_t count, size_t size)
{
    calls++;
    return NewPtrClear((Size)(count * size));
}

void free(void *block)
{
    DisposePtr(block);
}

void *realloc(void *block, size_t size)
{
    Size old_size = GetPtrSize(block);
    void *moved = malloc(size);
    if (moved) {
        BlockMove(block, moved, old_size < (Size)size ? old_size : (Size)size);
        free(block);
    }
    return moved;
}

OSErr Gestalt(OSType selector, long *response)
{
    *response = (long)selector;
    return noErr;
}

int main(void)
{
    static char buffer[8000];
    int before = calls;
    long answer = 0;
    Handle handle = TempNewHandle(10, NULL);
    InitZone(NULL, 4, buffer + sizeof buffer, buffer);
    SetHandleSize(NewHandle(10), 100);
    HandToHand(&handle);
    MaxMem(NULL);
    SetZone(ApplicationZone());
    printf("%d calls to malloc, ", calls - before);

    Gestalt(7, &answer);
    DebugStr(NULL);
    char *copy = strdup("text");
    printf("size %ld, answer %ld\n", GetPtrSize(copy), answer);
    free(copy);
    return StackSpace() > 0 ? 0 : 1;
}
