/* The right to replace a container. */
#include "claim.h"

static struct claim *claims;

static struct claim *find_claim(const char *path)
{
    struct claim *claim = claims;
    while (claim && strcmp(claim->path, path) != 0)
        claim = claim->next;
    return claim;
}

struct claim *octt_claim_on(const struct holder *holder, enum part part)
{
    host_path path;
    if (!claims || octt_host_resolve(holder->path, path) != noErr)
        return NULL;
    struct claim *claim = find_claim(path);
    return claim && claim->parts & 1U << part ? claim : NULL;
}

static OSErr add_claim(const char *path, enum format presumed, struct claim **added)
{
    size_t size = strlen(path) + 1;
    struct claim *claim = oct_malloc(sizeof *claim + size);
    if (!claim)
        return memFullErr;
    *claim = (struct claim){.next = claims, .presumed = presumed};
    memcpy(claim->path, path, size);
    OSErr result = octt_host_open(path, true, &claim->lock);
    if (result == noErr)
        result = octt_host_exclude(claim->lock, path, false);
    if (result == noErr) {
        *added = claims = claim;
    } else {
        octt_host_close(claim->lock);
        oct_free(claim);
    }
    return result;
}

OSErr octt_claim(const struct holder *holder, enum part part, struct claim **claim)
{
    host_path path;
    if (!holder->container.is_writable)
        return wrPermErr;
    OSErr result = octt_host_resolve(holder->path, path);
    if (result != noErr)
        return result;
    if (octt_host_is_locked(path))
        return permErr;
    if (!octt_host_can_replace(path))
        return wrPermErr;

    struct claim *found = find_claim(path);
    if (!found && (result = add_claim(path, holder->presumed, &found)) != noErr)
        return result;
    if (found->parts & 1U << part)
        return opWrErr;
    found->parts |= 1U << part;
    *claim = found;
    return noErr;
}

void octt_release(struct claim *claim, enum part part)
{
    claim->parts &= ~(1U << part);
    if (claim->parts)
        return;
    struct claim **place = &claims;
    while (*place != claim)
        place = &(*place)->next;
    *place = claim->next;
    octt_host_close(claim->lock);
    oct_free(claim);
}

/* The container is read afresh, since the writer of another part may have replaced it. */
OSErr octt_replace(struct claim *claim, enum part part, const uint8_t *bytes, size_t count)
{
    struct container container;
    struct draft draft;
    OSErr result = octt_open_container(claim->path, claim->presumed, &container);
    if (result == noErr)
        result = octt_host_begin_draft(claim->path, &draft);
    if (result == noErr) {
        result = octt_rewrite_container(&container, part, bytes, count, draft.file);
        result = octt_host_end_draft(claim->path, &draft, result);
    }
    octt_host_close(container.file);
    if (result == noErr) {
        octt_host_close(claim->lock);
        claim->lock = draft.file;
    }
    return result;
}
