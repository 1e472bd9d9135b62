/* Lending blocks to the kernel, and judging what it did with them. */
#include "buffers.h"

#include "guard_page.h"
#include "os/options.h"

#include <errno.h>
#include <limits.h>

/* Whether the program's list can be read here, though the kernel has not vouched for it. */
static bool is_sound_list(const struct iovec *buffers, size_t count)
{
    return count > 0 && count <= IOV_MAX && is_readable(buffers, count * sizeof *buffers);
}

static void set_guard_pages(const struct iovec *buffers, size_t count, bool closed)
{
    if (LIKELY(load_relaxed(oct_options.guard) != GUARD_PAGE) || !is_sound_list(buffers, count))
        return;
    for (size_t i = 0; i < count; i++) {
        struct view view;
        enum finding finding;

        if (buffers[i].iov_len <= access_room(buffers[i].iov_base))
            continue;

        struct lock *lock = oct_view_lock(NULL, buffers[i].iov_base, &view, &finding);
        if (view.state == STATE_LIVE && view.flags & PADDED_PAGED)
            oct_guard_page_set(&view, closed);
        lock_switch(lock, NULL);
    }
}

void oct_access_lend(const struct iovec *buffers, size_t count)
{
    set_guard_pages(buffers, count, false);
}

void oct_access_moved(const struct iovec *buffers, size_t count, ssize_t bytes, enum access access,
                      struct call call)
{
    size_t rest = (size_t)bytes;

    set_guard_pages(buffers, count, true);
    if (bytes < 0) {
        if (errno != EFAULT || !is_sound_list(buffers, count))
            return;
        access = access == ACCESS_READ ? ACCESS_WOULD_READ : ACCESS_WOULD_WRITE;
    }
    for (size_t i = 0; i < count && rest > 0; i++) {
        size_t size = min_size(buffers[i].iov_len, rest);

        access_check(buffers[i].iov_base, size, access, call);
        rest -= size;
    }
}
