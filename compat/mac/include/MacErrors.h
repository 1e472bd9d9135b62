/* The result codes of the Memory Manager and of Gestalt. */
#ifndef __MACERRORS__
#define __MACERRORS__

#include "MacTypes.h"

enum {
    paramErr = -50,
    memROZErr = -99,
    memROZError = -99,
    memROZWarn = -99,
    memFullErr = -108,
    nilHandleErr = -109,
    memAdrErr = -110,
    memWZErr = -111,
    memPurErr = -112,
    memAZErr = -113,
    memPCErr = -114,
    memBCErr = -115,
    memSCErr = -116,
    memLockedErr = -117,
    notEnoughMemoryErr = -620,
    notHeldErr = -621,
    cannotMakeContiguousErr = -622,
    notLockedErr = -623,
    interruptsMaskedErr = -624,
    cannotDeferErr = -625,
    gestaltUnknownErr = -5550,
    gestaltUndefSelectorErr = -5551
};

/* The rest, where the package octavo-toolbox is in use. */
#ifdef __has_include
#if __has_include(<octavo-toolbox/MacErrors.h>)
#include <octavo-toolbox/MacErrors.h>
#endif
#endif

#endif
