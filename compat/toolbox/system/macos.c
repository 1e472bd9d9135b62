/* See posix.h. */
#ifdef __APPLE__
#include "posix.h"

#include <copyfile.h>
#include <mach-o/dyld.h>
#include <stdio.h>
#include <sys/attr.h>
#include <unistd.h>

const char octt_posix_preferences[] = "Library/Preferences";

/* A bundle keeps Contents/MacOS/name's resources in Contents/Resources/name.rsrc. */
void octt_posix_program(host_path result)
{
    host_path in_bundle;
    if (_NSGetExecutablePath(result, &(uint32_t){PATH_SIZE}) != 0)
        result[0] = '\0';
    const char *leaf = strrchr(result, '/');
    if (leaf &&
        snprintf(in_bundle, PATH_SIZE, "%.*s/../Resources%s.rsrc", (int)(leaf - result), result,
                 leaf) < PATH_SIZE &&
        octt_host_kind(in_bundle) == HOST_FILE)
        memcpy(result, in_bundle, PATH_SIZE);
}

void octt_posix_copy_attributes(const char *from, const char *to)
{
    copyfile(from, to, NULL, COPYFILE_XATTR | COPYFILE_ACL);
}

void octt_host_spell(const char *path, name_visitor *visit, void *context)
{
    struct attrlist wanted = {.bitmapcount = ATTR_BIT_MAP_COUNT, .commonattr = ATTR_CMN_NAME};
    struct {
        uint32_t length;
        attrreference_t name;
        char text[1024];
    } reply;
    if (getattrlist(path, &wanted, &reply, sizeof reply, FSOPT_NOFOLLOW) == 0)
        visit((const char *)&reply.name + reply.name.attr_dataoffset, context);
}

bool octt_host_finder_info(const char *path, uint8_t info[32])
{
    struct attrlist wanted = {.bitmapcount = ATTR_BIT_MAP_COUNT, .commonattr = ATTR_CMN_FNDRINFO};
    struct {
        uint32_t length;
        uint8_t info[32];
    } reply = {0};
    bool is_known = getattrlist(path, &wanted, &reply, sizeof reply, 0) == 0;
    memcpy(info, reply.info, sizeof reply.info);
    return is_known;
}
#endif
