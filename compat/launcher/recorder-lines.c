/* Writes calls as lines of the test VM's language, in one order for all threads. A block is named
 * for its address. */
#include "recorder.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    ALIGNMENT = 16,
    SHORTEST_NAME = 5,  /* so that nearly all are of one length */
    MOST_THREADS = 4096 /* as in the VM; any more are recorded as thread 0 */
};

/* The kernel zeroes this in a child, however it was forked. The child so starts with no file, no
 * threads and a free lock. */
static struct process {
    pthread_mutex_t lock;
    pid_t id;
    struct trace_file file;
    unsigned current_thread;
    bool is_taken[MOST_THREADS];
} * process;

static _Thread_local struct {
    bool is_inside;
    pid_t numbered_in; /* the process in which `number` holds */
    unsigned number;
} self;

static pthread_key_t departure;
static uintptr_t origin;

/* ---- Text ---- */

/* Until it is ended, a line is a comment, so a process killed within one leaves no half. */
static inline char *begin_line(const char *keyword)
{
    struct trace_file *file = &process->file;
    if (file->end - file->next < LONGEST_TRACE_LINE && !trace_file_advance(file))
        return NULL;
    char *at = file->next;
    *at++ = '#';
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    return mempcpy(at, keyword + 1, strlen(keyword) - 1);
}

static void end_line(const char *keyword, char *at)
{
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    *process->file.next = keyword[0];
    process->file.next = at + 1;
}

/* Writing costs more than anything else here, so a name is short: the distance from the first
 * block, in steps of the alignment, with its sign in the lowest bit, in base 32. */
static inline char *put_name(char *at, const void *block)
{
    if (!origin)
        origin = (uintptr_t)block;
    intptr_t distance = (intptr_t)((uintptr_t)block - origin) / ALIGNMENT;
    uintptr_t number = (uintptr_t)(distance < 0 ? ~distance * 2 + 1 : distance * 2);
    *at++ = ' ';
    for (int i = 0; i < SHORTEST_NAME || number > 0; i++, number /= 32)
        *at++ = "0123456789abcdefghjkmnpqrstvwxyz"[number % 32];
    return at;
}

/* The last three digits take no branch, as their number cannot be predicted. */
static inline char *put_size(char *at, size_t size)
{
    unsigned low = (unsigned)(size % 1000);
    if (size >= 1000)
        at = put_size(at, size / 1000);
    else
        *at++ = ' ';
    *at = (char)('0' + low / 100);
    at += size >= 100;
    *at = (char)('0' + low / 10 % 10);
    at += size >= 10;
    *at++ = (char)('0' + low % 10);
    return at;
}

/* ---- Threads ---- */

static void write_thread_line(const char *keyword)
{
    char *at = begin_line(keyword);
    if (at)
        end_line(keyword, put_size(at, self.number));
}

/* Whatever the thread frees from now on is put down to thread 0. */
static void depart(void *unused)
{
    (void)unused;
    if (!trace_enter())
        return;
    if (self.number != 0) {
        write_thread_line("join");
        process->is_taken[self.number] = false;
        process->current_thread = self.number = 0;
    }
    trace_leave();
}

static void number_this_thread(void)
{
    if (!process->id)
        process->id = getpid();
    const bool *vacancy = memchr(process->is_taken, false, MOST_THREADS);
    self.number = vacancy ? (unsigned)(vacancy - process->is_taken) : 0;
    self.numbered_in = process->id;
    process->is_taken[self.number] = true;
    pthread_setspecific(departure, &self);
}

/* ---- The lock ---- */

/* The first call comes before there is a second thread, as making one allocates. */
static void start(void)
{
    static bool has_tried;
    if (has_tried)
        return;
    has_tried = true;
    int error = errno;
    if (trace_file_configure()) {
        void *memory =
            mmap(NULL, sizeof *process, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (memory == MAP_FAILED || madvise(memory, sizeof *process, MADV_WIPEONFORK) != 0 ||
            (errno = pthread_key_create(&departure, depart)) != 0)
            trace_complain(strerror(errno));
        else
            process = memory;
    }
    errno = error;
}

bool trace_enter(void)
{
    if (!process)
        start();
    if (!process || self.is_inside)
        return false;
    self.is_inside = true;
    pthread_mutex_lock(&process->lock);
    if (self.numbered_in != process->id || !process->id)
        number_this_thread();
    if (process->current_thread != self.number) {
        process->current_thread = self.number;
        write_thread_line("thread");
    }
    return true;
}

void trace_leave(void)
{
    pthread_mutex_unlock(&process->lock);
    self.is_inside = false;
}

/* Even a program that allocates nothing has a trace. */
__attribute__((constructor)) static void open_trace(void)
{
    if (!trace_enter())
        return;
    if (!process->file.is_open)
        trace_file_advance(&process->file);
    trace_leave();
}

__attribute__((destructor)) static void trim_trace(void)
{
    if (!trace_enter())
        return;
    trace_file_trim(&process->file);
    trace_leave();
}

/* ---- Calls ---- */

void trace_allocation(const void *block, size_t size, bool zeroed)
{
    char *at = zeroed ? begin_line("zero") : begin_line("alloc");
    if (at)
        end_line(zeroed ? "zero" : "alloc", put_size(put_name(at, block), size));
}

void trace_aligned(const void *block, size_t size, size_t alignment)
{
    char *at = begin_line("align");
    if (at)
        end_line("align", put_size(put_size(put_name(at, block), size), alignment));
}

void trace_resize(const void *old, const void *block, size_t size)
{
    char *at = begin_line("resize");
    if (!at)
        return;
    at = put_size(put_name(at, old), size);
    if (block != old)
        at = put_name(mempcpy(at, " as", 3), block);
    end_line("resize", at);
}

void trace_free(const void *block)
{
    char *at = begin_line("free");
    if (at)
        end_line("free", put_name(at, block));
}
