/* Frees a list, and reads each link after its node has gone.
 * Report: use-after-free: SIG.* read from freed memory, most likely
 * Needs: libc
 * Status: SIGSEGV */
#include "bug.h"

struct node {
    struct node *next;
};

static void program(bool buggy)
{
    struct node *list = calloc(1, sizeof *list); /* allocated */
    list->next = calloc(1, sizeof *list);
    while (list) {
        struct node *next = list->next;
        free(list); /* freed */
        list = buggy ? list->next : next;
    }
}
