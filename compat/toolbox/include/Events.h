/* Of the Event Manager, TickCount and the record that other headers mention. */
#ifndef __EVENTS__
#define __EVENTS__

#include <OSUtils.h>

typedef struct EventRecord {
    UInt16 what;
    UInt32 message, when;
    Point where;
    UInt16 modifiers;
} EventRecord;

#endif
