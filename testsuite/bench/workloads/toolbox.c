/* The workloads of the Resource Manager, on a file of `live` resources of `max` bytes each. */
#include "harness.h"

#include <Carbon.h>

#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    TYPE = 0x44415441, /* 'DATA' */
    MOST = 2727,
    FIRST_ITEM = 82 + 256 + 4 /* past the sidecar's header, the fork's, and a length */
};

static FSSpec spec = {.name = "\5Bench"};
static Str15 names[MOST];
static Handle handles[MOST];

static void delete_file(void)
{
    CloseResFile(CurResFile());
    FSpDelete(&spec);
}

static OSErr write_file(struct job job)
{
    FSpCreateResFile(&spec, TYPE, TYPE, 0);
    short file = FSpOpenResFile(&spec, fsRdWrPerm);
    for (size_t i = 0; i < job.live && ResError() == noErr; i++)
        AddResource(NewHandleClear((Size)job.max), TYPE, (short)i, names[i]);
    if (ResError() == noErr)
        CloseResFile(file);
    return ResError();
}

/* A child writes it, so that the peak memory is the workload's own. */
static void make_file(struct job job)
{
    int status;
    if (job.live > MOST)
        errx(EXIT_FAILURE, "a file holds at most %d resources", MOST);
    for (size_t i = 0; i < job.live; i++)
        names[i][0] = (UInt8)snprintf((char *)names[i] + 1, 15, "Item %04zu", i);
    FindFolder(kOnSystemDisk, kTemporaryFolderType, kCreateFolder, &spec.vRefNum, &spec.parID);
    atexit(delete_file);
    if (fork() == 0)
        _exit(write_file(job) != noErr);
    if (wait(&status) < 0 || status != 0)
        errx(EXIT_FAILURE, "cannot make a file of such resources");
}

static void load_file(struct job job)
{
    make_file(job);
    FSpOpenResFile(&spec, fsRdPerm);
    for (size_t i = 0; i < job.live; i++)
        handles[i] = GetResource(TYPE, (short)i);
    start_clock();
}

static size_t get_by_id(struct job job)
{
    load_file(job);
    for (size_t i = 0; i < job.ops; i++)
        GetResource(TYPE, (short)random_below(&job, job.live));
    return job.ops;
}

static size_t get_by_name(struct job job)
{
    load_file(job);
    for (size_t i = 0; i < job.ops; i++)
        GetNamedResource(TYPE, names[random_below(&job, job.live)]);
    return job.ops;
}

static size_t get_by_index(struct job job)
{
    load_file(job);
    for (size_t i = 0; i < job.ops; i++)
        GetIndResource(TYPE, (short)(1 + random_below(&job, job.live)));
    return job.ops;
}

static size_t open_and_close(struct job job)
{
    make_file(job);
    start_clock();
    for (size_t i = 0; i < job.ops; i++)
        CloseResFile(FSpOpenResFile(&spec, fsRdPerm));
    return job.ops;
}

/* The same bytes into the same blocks, with no purge and no Resource Manager. */
static size_t only_read(struct job job)
{
    char path[4096];
    FSSpec sidecar = spec;
    CopyCStringToPascal("._Bench", sidecar.name);
    oct_toolbox_path(&sidecar, path, sizeof path);
    int file = open(path, O_RDONLY);
    start_clock();
    for (size_t i = 0; i < job.ops; i++) {
        size_t index = random_below(&job, job.live);
        if (pread(file, *handles[index], job.max, (off_t)(FIRST_ITEM + index * (job.max + 4))) !=
            (ssize_t)job.max)
            errx(EXIT_FAILURE, "cannot read %s", path);
    }
    return job.ops;
}

static size_t purge_and_reload(struct job job)
{
    load_file(job);
    if (job.read)
        return only_read(job);
    for (size_t i = 0; i < job.ops; i++) {
        Handle handle = handles[random_below(&job, job.live)];
        EmptyHandle(handle);
        LoadResource(handle);
        write_block(&job, *handle, job.max);
    }
    return job.ops;
}

const struct kernel kernels[] = {
    {"by-id", get_by_id},     {"by-name", get_by_name},     {"by-index", get_by_index},
    {"open", open_and_close}, {"reload", purge_and_reload}, {NULL, NULL},
};
