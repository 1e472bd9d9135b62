/* Uses blocks of each sort properly, and then commits the bug that its argument names. */
#include <MacMemory.h>
#include <octavo.h>
#include <string.h>

static volatile char sink;

static void behave(void)
{
    oct_zone *zone = oct_zone_create(0, 0);
    Handle handles[200];
    for (size_t i = 0; i < 200; i++) {
        char *block = oct_zone_calloc(i % 2 ? zone : NULL, 1, i * i * 20 + 1);
        sink = block[i * i * 20] ? 1 : 2;
        block = oct_realloc(oct_realloc(block, i * 50 + 1), i * 90 + 1);
        block[i * 90] = 1;
        oct_free(block);
        handles[i] = NewHandleClear((Size)i + 1);
    }
    for (size_t i = 0; i < 200; i += 2)
        DisposeHandle(handles[i]);
    CompactMem(maxSize);
    for (size_t i = 1; i < 200; i += 2) {
        SetHandleSize(handles[i], (Size)i + 2);
        (*handles[i])[i + 1] = (*handles[i])[i] ? 1 : 2;
        DisposeHandle(handles[i]);
    }
    oct_zone_malloc(zone, 9);
    oct_zone_reset(zone);
    oct_zone_destroy(zone);
}

int main(int argc, char **argv)
{
    const char *bug = argc > 1 ? argv[1] : "";
    behave();

    oct_zone *zone = oct_zone_create(0, 0);
    char *plain = oct_malloc(20), *zoned = oct_zone_malloc(zone, 20), *pointer = NewPtr(20);
    Handle hole = NewHandle(50), handle = NewHandle(20);
    DisposeHandle(hole);
    CompactMem(maxSize);
    char *blocks[] = {plain, zoned, pointer, *handle};
    char *victim = blocks[*bug ? bug[0] - '0' : 0];

    if (strstr(bug, "overrun"))
        sink = victim[20];
    oct_free(plain);
    oct_zone_destroy(zone);
    DisposePtr(pointer);
    DisposeHandle(handle);
    if (strstr(bug, "freed"))
        sink = victim[0];
    return 0;
}
