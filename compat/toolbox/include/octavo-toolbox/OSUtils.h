/* What octavo-toolbox adds to <OSUtils.h>: time, queues and the beep. */
#ifndef OCTAVO_TOOLBOX_OSUTILS_H
#define OCTAVO_TOOLBOX_OSUTILS_H

#include <DateTimeUtils.h>
#include <Endian.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct QElem {
    struct QElem *qLink;
    short qType, qData[1];
} QElem, *QElemPtr;

typedef struct QHdr {
    short qFlags;
    QElemPtr qHead, qTail;
} QHdr, *QHdrPtr;

#ifndef Enqueue
void Enqueue(QElemPtr element, QHdrPtr queue);
#endif
#ifndef Dequeue
OSErr Dequeue(QElemPtr element, QHdrPtr queue);
#endif
#ifndef TickCount
UInt32 TickCount(void);
#endif
#ifndef Delay
void Delay(unsigned long ticks, unsigned long *finalTicks);
#endif
#ifndef SysBeep
void SysBeep(short duration);
#endif

#ifdef __cplusplus
}
#endif

#endif
