/* Counts its runs in its own resource fork, and leaves the saving to exit. With an argument, it
 * makes that file's fork instead. */
#include <Resources.h>

#include <stdio.h>
#include <stdlib.h>

static void count_run(void)
{
    Handle runs = GetResource('RUNS', 128);
    if (!runs)
        AddResource(runs = NewHandleClear(1), 'RUNS', 128, NULL);
    ++**runs;
    ChangedResource(runs);
    printf("run %d, result %d\n", **runs, ResError());
}

int main(int argc, char **argv)
{
    FSSpec spec;
    if (argc < 2)
        return atexit(count_run);
    oct_toolbox_spec(argv[1], &spec);
    FSpCreateResFile(&spec, 'RUNS', 'APPL', 0);
    return ResError();
}
