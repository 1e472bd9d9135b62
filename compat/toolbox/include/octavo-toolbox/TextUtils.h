/* What octavo-toolbox adds to <TextUtils.h>: Pascal strings, in handles and resources too. */
#ifndef OCTAVO_TOOLBOX_TEXTUTILS_H
#define OCTAVO_TOOLBOX_TEXTUTILS_H

#include <NumberFormatting.h>
#include <StringCompare.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifndef NewString
StringHandle NewString(ConstStr255Param string);
#endif
#ifndef SetString
void SetString(StringHandle handle, ConstStr255Param string);
#endif
#ifndef GetString
StringHandle GetString(short theID);
#endif
#ifndef GetIndString
void GetIndString(StringPtr string, short theID, short number);
#endif

/* In place */
#ifndef c2pstr
StringPtr c2pstr(char *string);
#endif
#ifndef C2PStr
StringPtr C2PStr(char *string);
#endif
#ifndef CtoPstr
StringPtr CtoPstr(char *string);
#endif
#ifndef p2cstr
char *p2cstr(StringPtr string);
#endif
#ifndef P2CStr
char *P2CStr(StringPtr string);
#endif
#ifndef PtoCstr
char *PtoCstr(StringPtr string);
#endif

/* Copies, which may overlap their sources */
#ifndef c2pstrcpy
void c2pstrcpy(StringPtr target, const char *source);
#endif
#ifndef p2cstrcpy
void p2cstrcpy(char *target, ConstStr255Param source);
#endif
#ifndef CopyCStringToPascal
void CopyCStringToPascal(const char *source, StringPtr target);
#endif
#ifndef CopyPascalStringToC
void CopyPascalStringToC(ConstStr255Param source, char *target);
#endif

#ifdef __cplusplus
}
#endif

#endif
