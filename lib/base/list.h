/* Intrusive lists. A null pointer is an empty list, and a member leaves without naming its list. */
#ifndef OCT_LIST_H
#define OCT_LIST_H

#include "base.h"

struct link {
    struct link *next;
    struct link **back; /* the pointer that points here */
};

static inline void list_push(struct link **list, struct link *member)
{
    member->next = *list;
    member->back = list;
    if (member->next)
        member->next->back = &member->next;
    *list = member;
}

static inline void list_remove(struct link *member)
{
    *member->back = member->next;
    if (member->next)
        member->next->back = member->back;
}

static inline void list_move(struct link **list, struct link *member)
{
    list_remove(member);
    list_push(list, member);
}

static inline void list_move_all(struct link **list, struct link **members)
{
    while (*members)
        list_move(list, *members);
}

/* Lists `member` second, so that the first stays first. */
static inline void list_push_behind(struct link **list, struct link *member)
{
    list_push(*list ? &(*list)->next : list, member);
}

#endif
