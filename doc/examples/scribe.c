/* Scribe, a word processor's memory side as it was written in 1992: documents in handles, a cache
 * of page images in a resource file, which the Memory Manager may purge and the Resource Manager
 * brings back, and a reserve for a rainy day.
 *
 *     cc scribe.c $(pkg-config --cflags --libs octavo-toolbox) -o scribe
 *
 * It builds itself a small zone, opens documents until memory runs low, and recovers. Try it with
 * OCTAVO_OPTIONS=mac_scramble=1 too. */
#include <Errors.h>
#include <Folders.h>
#include <Memory.h>
#include <OSUtils.h>
#include <Resources.h>
#include <Script.h>
#include <ToolUtils.h>
#include <Types.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    kPartitionSize = 384 * 1024,
    kReserveSize = 48 * 1024,
    kImageSize = 12 * 1024,
    kParagraphs = 300
};

typedef struct Document {
    struct Document **next;
    Handle text;
    Handle image; /* a purgeable 'PAGE' resource, or nil until the page is drawn */
} Document, *DocumentPtr, **DocumentHandle;

static DocumentHandle gDocuments;
static Handle gReserve;
static FSSpec gCacheSpec;
static short gCacheFile;
static long gPurges, gDrawings, gReloads;

static void FailIf(Boolean failed, const char *what)
{
    if (failed) {
        fprintf(stderr, "scribe: %s (MemError %d, ResError %d)\n", what, MemError(), ResError());
        exit(EXIT_FAILURE);
    }
}

static pascal void CountPurge(Handle block)
{
    if (block != gReserve)
        gPurges++;
}

/* The last resort, when compacting and purging have not made room. */
static pascal long ReleaseReserve(Size needed)
{
    long oldA5 = SetCurrentA5();
    long freed = 0;

    if (*gReserve != nil && gReserve != GZSaveHnd()) {
        printf("No room for %ld bytes: the grow-zone function gives up the reserve.\n", needed);
        freed = GetHandleSize(gReserve);
        EmptyHandle(gReserve);
    }
    SetA5(oldA5);
    return freed;
}

static Boolean MemoryIsLow(void)
{
    return *gReserve == nil;
}

static void SetUpMemory(void)
{
    Ptr partition;

    MaxApplZone();
    partition = NewPtr(kPartitionSize);
    FailIf(partition == nil, "no room for the partition");
    InitZone(NewGrowZoneProc(ReleaseReserve), 32, partition + kPartitionSize, partition);
    GetZone()->purgeProc = NewPurgeProc(CountPurge);
    MoreMasters();
    gReserve = NewHandle(kReserveSize);
    FailIf(gReserve == nil, "no room for the reserve");
}

/* Resources are loaded into the zone that is current when their file is opened. */
static void OpenCache(void)
{
    Str255 name;
    short volume;
    long folder;

    FailIf(FindFolder(kOnSystemDisk, kTemporaryFolderType, kCreateFolder, &volume, &folder) !=
               noErr,
           "no temporary folder");
    CopyCStringToPascal("Scribe Pages", name);
    FSMakeFSSpec(volume, folder, name, &gCacheSpec);
    FSpCreateResFile(&gCacheSpec, 'Scrb', 'PAGS', smSystemScript);
    gCacheFile = FSpOpenResFile(&gCacheSpec, fsRdWrPerm);
    FailIf(gCacheFile == kResFileNotOpened, "could not open the cache");
}

static void DeleteCache(void)
{
    CloseResFile(gCacheFile);
    FailIf(FSpDelete(&gCacheSpec) != noErr, "could not delete the cache");
}

static void ReplaceAll(Handle text, const char *word, const char *replacement)
{
    long offset = 0;

    while (offset >= 0)
        offset =
            Munger(text, offset, word, (long)strlen(word), replacement, (long)strlen(replacement));
    FailIf(MemError() != noErr, "could not replace a word");
}

static void OpenDocument(short number)
{
    char line[80];
    int paragraph;
    /* Each call may move the record, so the handles go into it only afterwards. */
    Handle text = NewHandle(0);
    DocumentHandle document = (DocumentHandle)NewHandleClear(sizeof(Document));

    FailIf(text == nil || document == nil, "could not open a document");
    (**document).text = text;
    (**document).next = gDocuments;
    gDocuments = document;

    for (paragraph = 1; paragraph <= kParagraphs; paragraph++) {
        long length = sprintf(line, "Memo %d, item %d: fold each quarto sheet once more.\r", number,
                              paragraph);
        FailIf(PtrAndHand(line, text, length) != noErr, "could not add a paragraph");
    }
    ReplaceAll(text, "each quarto", "every single quarto");
}

static void CloseNewestDocument(void)
{
    DocumentHandle document = gDocuments;

    gDocuments = (**document).next;
    DisposHandle((**document).text);
    RemoveResource((**document).image);
    DisposHandle((**document).image);
    DisposHandle((Handle)document);
}

/* Our page image is just the start of the text. */
static void DrawPage(DocumentHandle document)
{
    Handle image = NewHandle(kImageSize);

    FailIf(image == nil, "could not draw a page");
    BlockMove(*(**document).text, *image, kImageSize);
    AddResource(image, 'PAGE', Unique1ID('PAGE'), nil);
    FailIf(ResError() != noErr, "could not add a page to the cache");
    SetResAttrs(image, resPurgeable | resChanged);
    UpdateResFile(gCacheFile);
    FailIf(ResError() != noErr, "could not save the cache");
    (**document).image = image;
    gDrawings++;
}

static void ShowDocument(DocumentHandle document)
{
    Handle image;

    if ((**document).image == nil)
        DrawPage(document);
    image = (**document).image;
    if (*image == nil) {
        LoadResource(image);
        FailIf(ResError() != noErr, "could not load a page");
        gReloads++;
    }
    HNoPurge(image);
    FailIf(memcmp(*image, *(**document).text, kImageSize) != 0, "a page is damaged");
    HPurge(image);
}

static void ShowAllDocuments(void)
{
    DocumentHandle document;

    for (document = gDocuments; document != nil; document = (**document).next)
        ShowDocument(document);
}

static void Report(short documents)
{
    long total, contiguous;

    PurgeSpace(&total, &contiguous);
    printf("%2d documents: %3ldK free, %3ldK after a purge; %2ld pages drawn, %3ld purged, "
           "%3ld reloaded\n",
           documents, FreeMem() / 1024, total / 1024, gDrawings, gPurges, gReloads);
}

int main(void)
{
    short documents = 0;

    SetUpMemory();
    OpenCache();
    while (!MemoryIsLow()) {
        if (documents % 4 == 0)
            Report(documents);
        OpenDocument(++documents);
        ShowAllDocuments();
    }
    Report(documents);

    printf("Memory is low. Closing documents until the reserve can be had again.\n");
    while (MemoryIsLow()) {
        CloseNewestDocument();
        documents--;
        if (PurgeSpaceContiguous() >= kReserveSize + kImageSize)
            ReallocHandle(gReserve, kReserveSize);
    }
    ShowAllDocuments();
    Report(documents);
    DeleteCache();
    FailIf(!CheckAllHeaps(), "the heap is damaged");
    printf("All documents are intact.\n");
    return EXIT_SUCCESS;
}
