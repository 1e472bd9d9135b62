/* The operating system's utilities: time, queues, the beep and Gestalt. */
#include "host.h"

#include <stdio.h>
#include <unistd.h>

#define SECONDS_FROM_1904_TO_1970 2082844800U

static uint64_t ticks_now(void)
{
    return octt_host_microseconds() * 60 / MILLION;
}

CALL UInt32 TickCount(void)
{
    return (UInt32)ticks_now();
}

CALL void Microseconds(UnsignedWide *count)
{
    uint64_t now = octt_host_microseconds();
    count->hi = (UInt32)(now >> 32);
    count->lo = (UInt32)now;
}

/* The count had 32 bits, and a negative one did not wait. */
CALL void Delay(unsigned long ticks, unsigned long *finalTicks)
{
    int32_t count = (int32_t)ticks;
    uint64_t end =
        octt_host_microseconds() + (count > 0 ? ((uint64_t)count * MILLION + 59) / 60 : 0);
    for (uint64_t now; (now = octt_host_microseconds()) < end;)
        octt_host_sleep(end - now);
    if (finalTicks)
        *finalTicks = (UInt32)ticks_now();
}

CALL void GetDateTime(unsigned long *seconds)
{
    *seconds = (unsigned long)(octt_host_local_time() + SECONDS_FROM_1904_TO_1970);
}

CALL void SysBeep(short duration)
{
    (void)duration;
    if (isatty(STDERR_FILENO))
        fputc('\a', stderr);
}

/* Interrupt handlers shared these queues with the program; now threads may. */
CALL void Enqueue(QElemPtr element, QHdrPtr queue)
{
    octt_lock();
    element->qLink = NULL;
    if (queue->qHead)
        queue->qTail->qLink = element;
    else
        queue->qHead = element;
    queue->qTail = element;
    octt_unlock();
}

CALL OSErr Dequeue(QElemPtr element, QHdrPtr queue)
{
    octt_lock();
    QElemPtr *place = &queue->qHead, before = NULL;
    for (; *place && *place != element; place = &before->qLink)
        before = *place;
    if (!*place)
        return unlock_with(qErr);
    *place = (*place)->qLink;
    if (queue->qTail == element)
        queue->qTail = before;
    return unlock_with(noErr);
}

/* This one hides octavo-mac's, and so gives its answer too. */
CALL OSErr Gestalt(OSType selector, long *response)
{
    static const struct {
        OSType selector;
        long response;
    } answers[] = {
        {gestaltOSAttr,
         1 << gestaltTempMemSupport | 1 << gestaltRealTempMemory | 1 << gestaltTempMemTracked},
        {gestaltFSAttr, 1 << gestaltHasFSSpecCalls},
        {gestaltFindFolderAttr, 1 << gestaltFindFolderPresent},
        {gestaltResourceMgrAttr, 1 << gestaltPartialRsrcs},
    };
    for (size_t i = 0; i < COUNT_OF(answers); i++) {
        if (answers[i].selector != selector)
            continue;
        if (!response)
            return paramErr;
        *response = answers[i].response;
        return noErr;
    }
    return gestaltUndefSelectorErr;
}
