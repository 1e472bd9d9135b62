/* The writer of profile files; doc/profiling.md has their format. It runs inside malloc, so it goes
 * straight to the kernel. */
#include "file.h"

#include "ledger.h"
#include "os/kernel.h"
#include "os/options.h"

#include <fcntl.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <sys/stat.h>

#define OPENING      "octavo-heap-profile 1\nprocess"
#define LONGEST_WORD 48
#define EXCHANGE     2 /* RENAME_EXCHANGE, which musl lacks */
#define HERE         ((uintptr_t)AT_FDCWD)

static struct {
    long file, error;
    size_t used, records;
    uint64_t allowance; /* bytes that the file may still grow by */
    char bytes[32 * KIB];
} out;

static void flush(void)
{
    if (out.used > out.allowance)
        out.error = EFBIG;
    out.allowance -= out.used;
    for (size_t done = 0; done < out.used && !out.error;) {
        long written = kernel(SYS_write, (uintptr_t)out.file, (uintptr_t)(out.bytes + done),
                              out.used - done, 0, 0);

        if (written > 0)
            done += (size_t)written;
        else if (written != -EINTR)
            out.error = written ? -written : EIO;
    }
    out.used = 0;
}

/* Where up to LONGEST_WORD bytes may go. */
static char *room(void)
{
    if (UNLIKELY(out.used + LONGEST_WORD > sizeof out.bytes))
        flush();
    return out.bytes + out.used;
}

ALWAYS_INLINE char *append_number(char *to, char before, uint64_t value, unsigned base)
{
    *to++ = before;
    if (base == 16 && value <= SIZE_MAX)
        to += floor_log2((size_t)value | 1) / 4;
    else
        for (uint64_t rest = value / base; rest > 0; rest /= base)
            to++;

    char *end = to + 1;
    do
        *to-- = "0123456789abcdef"[value % base];
    while (value /= base);
    return end;
}

static void put_number(uint64_t value)
{
    out.used = distance(out.bytes, append_number(room(), ' ', value, 10));
}

static void put_frame(uint64_t frame)
{
    char *offset = append_number(room(), ' ', frame >> FRAME_OFFSET_BITS, 10);

    out.used = distance(out.bytes, append_number(offset, '+', frame_offset(frame), 16));
}

static void put_word(const char *word)
{
    out.used = distance(out.bytes, stpcpy(room(), word));
}

static void start_record(const char *kind)
{
    put_word("\n");
    put_word(kind);
    out.records++;
}

static void put_text(const char *text)
{
    put_word(" ");
    for (const uint8_t *at = (const uint8_t *)text; *at; at++) {
        if (*at > ' ' && *at < 0x7f && *at != '%')
            put_word((char[]){(char)*at, '\0'});
        else
            put_word(
                (char[]){'%', "0123456789ABCDEF"[*at / 16], "0123456789ABCDEF"[*at % 16], '\0'});
    }
}

static void put_weight(struct weight weight)
{
    put_number(weight.bytes);
    put_number((weight.blocks + WHOLE_BLOCK / 2) / WHOLE_BLOCK);
}

static void put_site(const struct site *site)
{
    start_record("site");
    put_number(site->label->number);
    put_weight(site_at_peak(site));
    put_weight(site->live);
    put_weight(site_total(site));
    for (size_t i = 0; i < site->stack->depth; i++)
        put_frame(site->stack->frames[i]);
}

static void put_names(void)
{
    const struct module *module;

    for (size_t number = FIRST_MODULE; (module = oct_module_numbered(number)); number++) {
        start_record("module");
        put_number(number);
        put_text(module->build_id);
        put_text(module->path);
    }
    for (const struct zone_label *label = oct_ledger.labels; label; label = label->next) {
        start_record("zone");
        put_number(label->number);
        put_text(label->name);
    }
}

static void put_profile(long pid, const char *reason, size_t rate)
{
    const char *program = (const char *)getauxval(AT_EXECFN);

    oct_ledger_read_clock();
    put_word(OPENING);
    out.records = 2;
    put_number((uint64_t)pid);
    put_text(program ? program : "");
    start_record("rate");
    put_number(rate);
    start_record("written");
    put_number(oct_ledger.now);
    put_text(reason);
    start_record("peak");
    put_number(oct_ledger.peak_time);
    put_names();
    for (const struct site *site = oct_ledger.sites; site; site = site->next)
        if (site_total(site).blocks > 0 || site_at_peak(site).blocks > 0)
            put_site(site);
    for (size_t i = 0; i < oct_ledger.point_count; i++) {
        if (i == 0 || oct_ledger.points[i] != oct_ledger.points[i - 1]) {
            start_record("point");
            put_number((uint64_t)i << oct_ledger.point_shift);
            put_number(oct_ledger.points[i]);
        }
    }
    start_record("end");
    put_number(out.records - 1);
    put_word("\n");
}

/* A rename would replace /dev/null, or a link such as /dev/stdout, as readily as a file. */
static bool is_special(const char *path)
{
    static struct { /* the kernel's struct statx, which musl lacks */
        _Alignas(8) uint32_t before[7];
        uint16_t mode, after[113];
    } status;

    return kernel(SYS_statx, HERE, (uintptr_t)path, AT_SYMLINK_NOFOLLOW, 1, (uintptr_t)&status) ==
               0 &&
           !S_ISREG(status.mode);
}

/* Writing past `ulimit -f` would kill the program. */
static uint64_t largest_file(void)
{
    uint64_t soft_and_hard[2] = {UINT64_MAX, UINT64_MAX};

    kernel(SYS_prlimit64, 0, RLIMIT_FSIZE, 0, (uintptr_t)soft_and_hard, 0);
    return soft_and_hard[0];
}

/* A rename over a file makes ext4 start writing to the disk, which takes milliseconds; an exchange
 * does not. It needs an old file, and a file system that can do it. */
static long replace(const char *path, const char *draft)
{
    if (kernel(SYS_renameat2, HERE, (uintptr_t)draft, HERE, (uintptr_t)path, EXCHANGE) == 0)
        return 0;
    return kernel(SYS_renameat2, HERE, (uintptr_t)draft, HERE, (uintptr_t)path, 0);
}

int oct_profile_file_write(const char *path, const char *reason, size_t rate)
{
    static char draft[PATH_SIZE + 2 * LONGEST_WORD];
    long pid = kernel(SYS_getpid, 0, 0, 0, 0, 0);

    if (strlen(path) >= PATH_SIZE + LONGEST_WORD)
        return ENAMETOOLONG;
    if (is_special(path))
        return EEXIST;
    stpcpy(append_number(stpcpy(draft, path), '~', (uint64_t)pid, 10), ".tmp");
    kernel(SYS_unlinkat, HERE, (uintptr_t)draft, 0, 0, 0);
    out.file = kernel(SYS_openat, HERE, (uintptr_t)draft,
                      O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC | O_LARGEFILE, 0666, 0);
    if (out.file < 0)
        return (int)-out.file;
    out.error = 0;
    out.allowance = largest_file();
    put_profile(pid, reason, rate);
    flush();

    long closed = kernel(SYS_close, (uintptr_t)out.file, 0, 0, 0, 0);
    if (!out.error)
        out.error = closed ? -closed : -replace(path, draft);
    kernel(SYS_unlinkat, HERE, (uintptr_t)draft, 0, 0, 0);
    return (int)out.error;
}

long oct_profile_file_writer(const char *path)
{
    char start[sizeof OPENING + 10] = "";
    long file = is_special(path)
                    ? -1
                    : kernel(SYS_openat, HERE, (uintptr_t)path, O_RDONLY | O_CLOEXEC, 0, 0);
    long pid = 0;

    if (file < 0)
        return 0;
    kernel(SYS_read, (uintptr_t)file, (uintptr_t)start, sizeof start - 2, 0, 0);
    kernel(SYS_close, (uintptr_t)file, 0, 0, 0, 0);
    if (memcmp(start, OPENING " ", sizeof OPENING) == 0)
        for (const char *digit = start + sizeof OPENING; *digit >= '0' && *digit <= '9'; digit++)
            pid = 10 * pid + (*digit - '0');
    return pid;
}
