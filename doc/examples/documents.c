/* Builds three documents a paragraph at a time, in turn, as a user with three windows would, and
 * counts the pages that the first one lies on: with one heap for all, and with a zone each.
 *
 *     cc documents.c $(pkg-config --cflags --libs octavo) */
#include <octavo.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum {
    DOCUMENTS = 3,
    PARAGRAPHS = 5000
};

struct paragraph {
    struct paragraph *previous;
    char *text;
};

struct document {
    oct_zone *zone; /* NULL is the default zone, the one behind malloc */
    struct paragraph *last;
};

static void *checked(void *result)
{
    if (!result) {
        perror("documents");
        exit(EXIT_FAILURE);
    }
    return result;
}

static void add_paragraph(struct document *document, size_t length)
{
    struct paragraph *paragraph = checked(oct_zone_malloc(document->zone, sizeof *paragraph));
    paragraph->text = checked(oct_zone_calloc(document->zone, length + 1, 1));
    memset(paragraph->text, 'x', length);
    paragraph->previous = document->last;
    document->last = paragraph;
}

static void close_document(struct document *document)
{
    if (document->zone) {
        oct_zone_destroy(document->zone);
        return;
    }
    while (document->last) {
        struct paragraph *paragraph = document->last;
        document->last = paragraph->previous;
        oct_free(paragraph->text);
        oct_free(paragraph);
    }
}

static int compare_pages(const void *left, const void *right)
{
    uintptr_t a = *(const uintptr_t *)left, b = *(const uintptr_t *)right;
    return (a > b) - (a < b);
}

static size_t count_pages(const struct document *document)
{
    static uintptr_t pages[3 * PARAGRAPHS];
    size_t count = 0;
    for (const struct paragraph *each = document->last; each; each = each->previous) {
        pages[count++] = (uintptr_t)each / oct_page_size();
        pages[count++] = (uintptr_t)each->text / oct_page_size();
        pages[count++] = (uintptr_t)strchr(each->text, '\0') / oct_page_size();
    }
    qsort(pages, count, sizeof pages[0], compare_pages);
    size_t distinct = 0;
    for (size_t i = 0; i < count; i++)
        distinct += i == 0 || pages[i] != pages[i - 1];
    return distinct;
}

static size_t pages_of_one_document(int with_zones)
{
    struct document documents[DOCUMENTS] = {{0}};
    for (size_t d = 0; with_zones && d < DOCUMENTS; d++)
        documents[d].zone = checked(oct_zone_create(0, 0));

    for (size_t p = 0; p < PARAGRAPHS; p++)
        for (size_t d = 0; d < DOCUMENTS; d++)
            add_paragraph(&documents[d], 20 + (p * 37 + d * 101) % 400);

    size_t pages = count_pages(&documents[0]);
    for (size_t d = 0; d < DOCUMENTS; d++)
        close_document(&documents[d]);
    return pages;
}

int main(void)
{
    printf("One of %d documents lies on, with\n", DOCUMENTS);
    printf("  one heap:    %4zu pages\n", pages_of_one_document(0));
    printf("  a zone each: %4zu pages\n", pages_of_one_document(1));
    return EXIT_SUCCESS;
}
