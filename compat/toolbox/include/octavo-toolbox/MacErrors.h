/* What octavo-toolbox adds to <MacErrors.h>. A program's own macro for any code wins. */
#ifndef OCTAVO_TOOLBOX_MACERRORS_H
#define OCTAVO_TOOLBOX_MACERRORS_H

#include <MacTypes.h>

enum {
#ifndef qErr
    qErr = -1,
#endif
#ifndef dirFulErr
    dirFulErr = -33,
#endif
#ifndef dskFulErr
    dskFulErr = -34,
#endif
#ifndef nsvErr
    nsvErr = -35,
#endif
#ifndef ioErr
    ioErr = -36,
#endif
#ifndef bdNamErr
    bdNamErr = -37,
#endif
#ifndef fnOpnErr
    fnOpnErr = -38,
#endif
#ifndef eofErr
    eofErr = -39,
#endif
#ifndef posErr
    posErr = -40,
#endif
#ifndef mFulErr
    mFulErr = -41,
#endif
#ifndef tmfoErr
    tmfoErr = -42,
#endif
#ifndef fnfErr
    fnfErr = -43,
#endif
#ifndef wPrErr
    wPrErr = -44,
#endif
#ifndef fLckdErr
    fLckdErr = -45,
#endif
#ifndef vLckdErr
    vLckdErr = -46,
#endif
#ifndef fBsyErr
    fBsyErr = -47,
#endif
#ifndef dupFNErr
    dupFNErr = -48,
#endif
#ifndef opWrErr
    opWrErr = -49,
#endif
#ifndef rfNumErr
    rfNumErr = -51,
#endif
#ifndef permErr
    permErr = -54,
#endif
#ifndef wrPermErr
    wrPermErr = -61,
#endif
#ifndef dirNFErr
    dirNFErr = -120,
#endif
#ifndef userCanceledErr
    userCanceledErr = -128,
#endif
#ifndef CantDecompress
    CantDecompress = -186,
#endif
#ifndef inputOutOfBounds
    inputOutOfBounds = -190,
#endif
#ifndef resNotFound
    resNotFound = -192,
#endif
#ifndef resFNotFound
    resFNotFound = -193,
#endif
#ifndef addResFailed
    addResFailed = -194,
#endif
#ifndef rmvResFailed
    rmvResFailed = -196,
#endif
#ifndef resAttrErr
    resAttrErr = -198,
#endif
#ifndef mapReadErr
    mapReadErr = -199,
#endif
    addRefFailed = -195 /* last and unguarded, as C89 allows no final comma */
};

#endif
