/* Scribe, a word processor's memory side as it was written in 1992: documents in handles, a cache
 * of page images that the Memory Manager may purge, and a reserve for a rainy day.
 *
 *     cc scribe.c $(pkg-config --cflags --libs octavo-mac) -o scribe
 *
 * It builds itself a small zone, opens documents until memory runs low, and recovers. Try it with
 * OCTAVO_OPTIONS=mac_scramble=1 too. */
#include <Errors.h>
#include <Memory.h>
#include <OSUtils.h>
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
    Handle image; /* purgeable; drawn again when it is needed */
} Document, *DocumentPtr, **DocumentHandle;

static DocumentHandle gDocuments;
static Handle gReserve;
static long gPurges, gRedraws;

static void FailIf(Boolean failed, const char *what)
{
    if (failed) {
        fprintf(stderr, "scribe: %s (error %d)\n", what, MemError());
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
    Handle image = NewEmptyHandle();
    DocumentHandle document = (DocumentHandle)NewHandleClear(sizeof(Document));

    FailIf(text == nil || image == nil || document == nil, "could not open a document");
    (**document).text = text;
    (**document).image = image;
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
    DisposHandle((**document).image);
    DisposHandle((Handle)document);
}

/* Our page image is just the start of the text. */
static void ShowDocument(DocumentHandle document)
{
    Handle image = (**document).image;

    if (*image == nil) {
        ReallocHandle(image, kImageSize);
        FailIf(MemError() != noErr, "could not draw a page");
        BlockMove(*(**document).text, *image, kImageSize);
        gRedraws++;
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
    printf("%2d documents: %3ldK free, %3ldK after a purge; %3ld pages drawn, %3ld purged\n",
           documents, FreeMem() / 1024, total / 1024, gRedraws, gPurges);
}

int main(void)
{
    short documents = 0;

    SetUpMemory();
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
    FailIf(!CheckAllHeaps(), "the heap is damaged");
    printf("All documents are intact.\n");
    return EXIT_SUCCESS;
}
