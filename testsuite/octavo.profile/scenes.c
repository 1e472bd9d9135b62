/* Programs to profile, chosen by the first argument. The driver knows what each function holds. */
#include "test.h"

#include <MacMemory.h>
#include <malloc/malloc.h>
#include <objc/zone.h>
#include <octavo.h>

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* A function of that name makes the call, and not as a tail call. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define DEFINE(name, parameters, call)                                                             \
    __attribute__((noinline)) static void *name parameters                                         \
    {                                                                                              \
        void *volatile result = call;                                                              \
                                                                                                   \
        CHECK(result);                                                                             \
        return result;                                                                             \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

static char **arguments;

DEFINE(xmalloc, (size_t size), malloc(size))
DEFINE(kept, (size_t size), xmalloc(size))
DEFINE(passing, (size_t size), malloc(size))
DEFINE(zeroed, (void), calloc(3, 100))
DEFINE(aligned, (void), aligned_alloc(256, 512))
DEFINE(grown, (void *block, size_t size), realloc(block, size))
DEFINE(cut, (void *block, size_t size), oct_resize_in_place(block, size))

static void plain(void)
{
    void *blocks[100];

    for (size_t i = 0; i < 1000; i++)
        free(passing(10));
    for (size_t i = 0; i < 50; i++)
        kept(100), zeroed(), aligned();
    grown(passing(20), 21);
    grown(passing(20), 5000);
    grown(grown(passing(100000), 100001), 8 * MIB);
    cut(passing(50000), 20000);
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        blocks[i] = passing(100000);
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        free(blocks[i]);
    kept(7);
}

DEFINE(tiny, (void), malloc(16))
DEFINE(medium, (void), malloc(40000))
DEFINE(huge, (void), malloc(10 * MIB))
DEFINE(stretched, (void), malloc(900))
DEFINE(on_beat, (void), malloc(1024))
DEFINE(off_beat, (void), malloc(1024))
DEFINE(threaded, (void), malloc(512))

/* Each thread allocates less than one window. */
static void *hold_a_little(void *unused)
{
    for (size_t i = 0; i < 50; i++)
        threaded();
    return unused;
}

static void large_holders(void)
{
    for (size_t i = 0; i < 50 * MIB / 16; i++)
        tiny();
    for (size_t i = 0; i <= 50 * MIB / 40000; i++)
        medium();
    /* These grow where they lie. */
    for (size_t i = 0; i < 50 * KIB; i++)
        grown(stretched(), 1024);
    for (size_t i = 0; i < 5; i++)
        huge();
    /* Three blocks to a beat, and sixteen beats to a window. */
    for (size_t i = 0; i < 50 * KIB; i++)
        on_beat(), free(passing(1024)), off_beat();
    for (size_t i = 0; i < 512; i++) {
        pthread_t threads[4];

        for (size_t j = 0; j < COUNT_OF(threads); j++)
            CHECK(pthread_create(&threads[j], NULL, hold_a_little, NULL) == 0);
        for (size_t j = 0; j < COUNT_OF(threads); j++)
            pthread_join(threads[j], NULL);
    }
}

DEFINE(in_zone, (oct_zone * zone, size_t size), oct_zone_malloc(zone, size))
DEFINE(dropped, (oct_zone * zone, size_t size), oct_zone_malloc(zone, size))
DEFINE(regrown, (oct_zone * zone, void *block, size_t size), oct_zone_realloc(zone, block, size))
DEFINE(nearby, (void *block), oct_zone_malloc_near(NULL, block, 24))
DEFINE(grouped, (oct_zone * zone, void **blocks), oct_zone_malloc_group(zone, 3, NULL, 40, blocks))
DEFINE(next_step, (NXZone * zone), NXZoneMalloc(zone, 300))
DEFINE(darwin, (malloc_zone_t * zone), zone->malloc(zone, 700))

static oct_zone *named(const char *name, oct_zone *parent)
{
    oct_zone *zone = oct_zone_create_with(&(struct oct_zone_config){.parent = parent});

    oct_zone_set_name(zone, name);
    return zone;
}

static void zones(void)
{
    oct_zone *first = named("first", NULL), *gone = named("gone", NULL), *late = named(NULL, NULL);
    oct_zone *child = named("child", first), *merged = named("merged", NULL);
    void *blocks[3];

    for (size_t size = 1; size < MIB; size *= 2) {
        oct_zone_free(first, dropped(first, size));
        free(dropped(first, size));
        dropped(gone, size);
    }
    oct_zone_reset(gone);
    dropped(gone, 100);
    dropped(named("orphan", gone), 100);
    oct_zone_destroy(gone);
    for (size_t i = 0; i < 1000; i++)
        CHECK(oct_zone_of(in_zone(first, 100)) == first);
    in_zone(child, 50);
    oct_zone_merge(child);
    in_zone(merged, 60);
    free(dropped(merged, 70));
    blocks[0] = dropped(merged, 70);
    oct_zone_merge(merged);
    free(blocks[0]);
    in_zone(late, 80);
    oct_zone_set_name(late, "late");
    regrown(first, regrown(first, dropped(first, 20), 22), 3000);
    grown(dropped(first, 20), 4000);
    nearby(in_zone(first, 100));
    grouped(first, blocks);
    free(blocks[1]);

    NXZone *next = NXCreateZone(8192, 8192, 1);
    malloc_zone_t *table = malloc_create_zone(0, 0);
    NXNameZone(next, "next");
    malloc_set_zone_name(table, "darwin");
    for (size_t i = 0; i < 100; i++)
        next_step(next), darwin(table), NXZoneFree(next, next_step(next)),
            table->free(table, darwin(table));
}

DEFINE(handle, (Size size), NewHandle(size))
DEFINE(purged, (Size size), NewHandle(size))
DEFINE(pointer, (Size size), NewPtr(size))

static void mac(void)
{
    Handle handles[300];
    Size grow;
    size_t moved = 0;

    MoreMasterPointers(2 * COUNT_OF(handles));
    for (size_t i = 0; i < COUNT_OF(handles); i++)
        handles[i] = handle(i % 3 ? 100 : 20000);
    for (size_t i = 0; i < COUNT_OF(handles); i += 2)
        DisposeHandle(handles[i]);
    HPurge(purged(5000));
    pointer(900);

    static Ptr before[COUNT_OF(handles)];
    for (size_t i = 1; i < COUNT_OF(handles); i += 2)
        before[i] = *handles[i];
    MaxMem(&grow);
    for (size_t i = 1; i < COUNT_OF(handles); i += 2)
        moved += before[i] != *handles[i];
    CHECK(moved > 0);
    MoveHHi(handles[3]);
    for (size_t i = 1; i < COUNT_OF(handles); i += 4)
        DisposeHandle(handles[i]);
}

DEFINE(cleared, (oct_zone * zone, size_t size), oct_zone_calloc(zone, 1, size))
DEFINE(clear_pointer, (Size size), NewPtrClear(size))
DEFINE(passing_handle, (Size size), NewHandle(size))
DEFINE(passing_pointer, (Size size), NewPtr(size))

/* Each block that is kept takes the place of one that has just been freed, so the zones' caches
 * serve it. */
static void *hold_in_zones(void *unused)
{
    oct_zone *zone = named("cached", NULL);
    oct_zone *range = oct_zone_create_with(&(struct oct_zone_config){.capacity = 100 * MIB});

    for (size_t i = 0; i < 50 * MIB / 1000; i++) {
        oct_zone_free(zone, dropped(zone, 1000));
        in_zone(zone, 1000);
        free(memset(dropped(zone, 1000), 1, 1000));
        CHECK_EQUAL(((char *)cleared(zone, 1000))[999], 0);
        oct_zone_free(range, dropped(range, 1000));
        regrown(range, NULL, 1000);
        DisposeHandle(passing_handle(1000));
        handle(1000);
        DisposePtr(passing_pointer(1000));
        pointer(1000);
        DisposePtr(memset(passing_pointer(1000), 1, 1000));
        CHECK_EQUAL(((char *)clear_pointer(1000))[999], 0);
    }
    return unused;
}

/* With an argument, a second thread does it, so that the zones' locks count. */
static void zone_holders(void)
{
    pthread_t thread;

    MoreMasterPointers(50 * MIB / 1000 + 1);
    if (!arguments[0])
        hold_in_zones(NULL);
    else
        CHECK(pthread_create(&thread, NULL, hold_in_zones, NULL) == 0 &&
              pthread_join(thread, NULL) == 0);
}

/* ---- Blocks that change their size ---- */

enum call {
    BY_REALLOC,
    IN_PLACE,
    IN_ZONE,
    AS_HANDLE
};

__attribute__((noinline)) static void resized(enum call call, oct_zone *zone, long from, long to)
{
    void *block = call == AS_HANDLE ? NewHandle(from)
                  : call == IN_ZONE ? oct_zone_malloc(zone, (size_t)from)
                                    : malloc((size_t)from);

    for (long step = 1; step <= 3; step++) {
        size_t size = (size_t)(from + (to - from) * step / 3);

        CHECK(block);
        if (call == AS_HANDLE)
            SetHandleSize(block, (Size)size);
        else if (call == IN_ZONE)
            block = oct_zone_realloc(zone, block, size);
        else if (call == BY_REALLOC || !oct_resize_in_place(block, size))
            block = realloc(block, size);
    }
    CHECK(test_opaque(block) && MemError() == noErr);
}

/* The arguments are a call's number, two sizes, and how many blocks go from one to the other. */
static void resizing(void)
{
    long numbers[4];
    oct_zone *zone = oct_zone_create(0, 0);

    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        numbers[i] = strtol(arguments[i], NULL, 10);
    MoreMasterPointers((UInt32)numbers[3]);
    for (long i = 0; i < numbers[3]; i++)
        resized((enum call)numbers[0], zone, numbers[1], numbers[2]);
}

static void killed(void)
{
    for (size_t i = 0; i < 1000; i++)
        kept(64 * KIB);
    raise(SIGKILL);
}

static void starved(void)
{
    oct_set_option("limit", "40M");
    while (test_opaque(malloc(128 * KIB)))
        continue;
    raise(SIGKILL);
}

static void *churn(void *stop)
{
    while (!__atomic_load_n((int *)stop, __ATOMIC_RELAXED))
        free(passing(100));
    return NULL;
}

/* Signals and forks arrive while threads are inside the profiler. */
static void disturbed(void)
{
    pthread_t thread;
    int stop = 0, status;

    kept(1000);
    CHECK(pthread_create(&thread, NULL, churn, &stop) == 0);
    for (size_t i = 0; i < 40; i++) {
        pid_t child = fork();

        if (child == 0)
            _exit(!kept(1));
        pthread_kill(thread, SIGUSR2);
        CHECK(waitpid(child, &status, 0) == child && status == 0);
    }
    __atomic_store_n(&stop, 1, __ATOMIC_RELAXED);
    pthread_join(thread, NULL);
    kept(500);
    raise(SIGUSR2);
    raise(SIGKILL);
}

static void leave(int number)
{
    (void)number;
    exit(0); /* NOLINT(bugprone-signal-handler,cert-sig30-c,cert-msc54-cpp) */
}

/* A handler calls exit, and in some of the children it has interrupted the profiler. */
static void interrupted(void)
{
    signal(SIGPROF, leave);
    for (size_t i = 0; i < 40; i++) {
        int stop = 0, status;

        if (fork() == 0) {
            alarm(20);
            setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_usec = 1000}, NULL);
            churn(&stop);
        }
        CHECK(wait(&status) > 0 && status == 0);
    }
}

static void forked(void)
{
    pid_t child = 1;

    free(passing(400));
    kept(1000);
    /* One stack, which the parent and then the child use. */
    for (volatile int round = 0; round < 2; round++) {
        if (round == 1 && (child = fork()) != 0)
            break;
        free(passing(round == 0 ? 20 : 70));
    }
    if (child == 0) {
        kept(200);
        exit(chdir("/"));
    }
    wait(NULL);
    if (arguments[0] && fork() == 0)
        execv(arguments[0], arguments);
    wait(NULL);
    kept(30);
}

static void leaking(void)
{
    zeroed();
    kept(100);
    CHECK_EQUAL(oct_profile_write(arguments[0]), 0);
    kept(4000);
    CHECK_EQUAL(oct_profile_write("/nonexistent/profile"), ENOENT);
    CHECK(setrlimit(RLIMIT_FSIZE, &(struct rlimit){10, RLIM_INFINITY}) == 0);

    int error = oct_profile_write(arguments[0]);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){RLIM_INFINITY, RLIM_INFINITY});
    CHECK_EQUAL(error, EFBIG);
}

/* Small steps, of one block or of many, with a pause when the heap has 6 MiB. */
static void paused(void)
{
    void *block = NULL;

    for (size_t size = 128; size <= 8 * MIB; size += 128) {
        block = strcmp(arguments[0], "resizing") == 0 ? grown(block, size) : kept(128);
        if (size == 6 * MIB)
            CHECK(nanosleep(&(struct timespec){.tv_nsec = 200000000}, NULL) == 0);
    }
}

static void started_late(void)
{
    struct sigaction action;

    for (size_t i = 0; i < 100; i++)
        free(passing(100));
    CHECK(sigaction(SIGUSR2, NULL, &action) == 0 && action.sa_handler == SIG_DFL);
    CHECK_EQUAL(oct_profile_write(arguments[0]), EINVAL);
    oct_set_option("profile", arguments[0]);
    kept(100);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {{"plain", plain},
                  {"large-holders", large_holders},
                  {"zones", zones},
                  {"mac", mac},
                  {"zone-holders", zone_holders},
                  {"resizing", resizing},
                  {"interrupted", interrupted},
                  {"killed", killed},
                  {"starved", starved},
                  {"forked", forked},
                  {"disturbed", disturbed},
                  {"leaking", leaking},
                  {"paused", paused},
                  {"started-late", started_late}};

    arguments = argv + 2;
    for (size_t i = 0; argc > 1 && i < COUNT_OF(scenes); i++)
        if (strcmp(argv[1], scenes[i].name) == 0)
            scenes[i].play();
    return 0;
}
