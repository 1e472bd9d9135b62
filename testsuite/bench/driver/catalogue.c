/* Every workload, by group. The settings are those of `struct job` in workloads/harness.h. Counts
   are chosen so that a run takes a fast allocator a tenth or two of a second.

   A name's last part tells the size of the live heap: "s" fits the first or second cache level,
   "m" about fills the last, and "l" lies far beyond it. */
#include "bench.h"

#define PEERS "glibc,mimalloc3,gperftools,jemalloc,mimalloc2,tcmalloc"

#define SOURCE(path) "\"$PROGRAMS\"/../" path

#define PYTHON "/usr/bin/python3 \"$PROGRAMS\"/catalogue.py "
#define PERL   "perl \"$PROGRAMS\"/concordance.pl "
#define GAWK   "gawk -f \"$PROGRAMS\"/weblog.awk "
#define LUA    "lua \"$PROGRAMS\"/algebra.lua "
#define SQLITE(size)                                                                               \
    "sqlite3 :memory: '.parameter set :size " size "' \".read '$PROGRAMS/orders.sql'\""

/* clang-format off */
static const struct workload allocation[MAX_WORKLOADS] = {
    {"churn-tiny-s",      MALLOC, "churn live=1K min=8 max=128 ops=24M", NULL},
    {"churn-tiny-m",      MALLOC, "churn live=200K min=8 max=128 ops=6M read=1", NULL},
    {"churn-tiny-l",      MALLOC, "churn live=2M min=8 max=128 ops=2M", NULL},
    {"churn-kilo-s",      MALLOC, "churn live=200 min=256 max=8K ops=12M", NULL},
    {"churn-kilo-m",      MALLOC, "churn live=8K min=256 max=8K ops=6M read=1", NULL},
    {"churn-kilo-l",      MALLOC, "churn live=100K min=256 max=8K ops=2M", NULL},
    {"churn-large-m",     MALLOC, "churn live=100 min=8K max=512K ops=3M", NULL},
    {"churn-large-l",     MALLOC, "churn live=2K min=8K max=512K ops=200K stride=4K read=1", NULL},
    {"churn-huge-l",      MALLOC, "churn live=32 min=512K max=32M ops=8K stride=64K", NULL},
    {"batch-same-s",      MALLOC, "batch live=1K min=8 max=512 ops=24M", NULL},
    {"batch-same-l",      MALLOC, "batch live=1M min=8 max=512 ops=4M read=1", NULL},
    {"batch-reverse-s",   MALLOC, "batch-reverse live=100 min=8 max=4K ops=16M read=1", NULL},
    {"batch-reverse-l",   MALLOC, "batch-reverse live=256K min=8 max=4K ops=2M", NULL},
    {"batch-random-m",    MALLOC, "batch-random live=50K min=8 max=512 ops=12M read=1", NULL},
    {"batch-random-l",    MALLOC, "batch-random live=1M min=8 max=512 ops=2M", NULL},
    {"batch-large-m",     MALLOC, "batch live=100 min=8K max=512K ops=3M", NULL},
    {"batch-large-l",     MALLOC, "batch-random live=4K min=8K max=64K ops=1M read=1", NULL},
    {"trees-s",           MALLOC, "trees live=2K min=8 max=8 ops=16M", NULL},
    {"trees-m",           MALLOC, "trees live=200K min=8 max=100 ops=10M", NULL},
    {"trees-l",           MALLOC, "trees live=2M min=8 max=32 ops=6M", NULL},
    {"interpreter-s",     MALLOC, "interpret live=1K min=4 max=200 ops=5M", NULL},
    {"interpreter-l",     MALLOC, "interpret live=400K min=4 max=200 ops=2M", NULL},
    {"calloc-s",          MALLOC, "calloc live=1K min=16 max=1K ops=10M", NULL},
    {"calloc-l",          MALLOC, "calloc live=500 min=4K max=4M ops=4K", NULL},
    {"aligned-s",         MALLOC, "aligned live=500 min=32 max=1K ops=12M", NULL},
    {"aligned-l",         MALLOC, "aligned live=40K min=32 max=16K ops=2M read=1", NULL},
    {"aged-l",            MALLOC, "aged live=250K min=16 max=256 ops=2M", NULL},
    {"cxx-maps-m",        CONTAINERS, "maps live=50K min=8 max=100 ops=3M", NULL},
    {"cxx-hash-s",        CONTAINERS, "hash live=4K ops=2M", NULL},
    {"cxx-queue-s",       CONTAINERS, "queue live=1K min=16 max=500 ops=4M", NULL},
};

static const struct workload growth[MAX_WORKLOADS] = {
    {"grow-strings",      MALLOC, "grow live=1K min=1 max=16 limit=500 ops=16M", NULL},
    {"grow-many-strings", MALLOC, "grow live=25K min=4 max=64 limit=2K ops=3M", NULL},
    {"grow-one-buffer",   MALLOC, "grow live=1 min=16 max=256 limit=1M ops=12M", NULL},
    {"grow-buffers",      MALLOC, "grow live=256 min=32 max=512 limit=64K ops=4M", NULL},
    {"grow-large",        MALLOC, "grow live=16 min=1K max=4K limit=4M ops=80K", NULL},
    {"grow-huge",         MALLOC, "grow live=2 min=2M max=8M limit=200M stride=4K ops=96", NULL},
};

static const struct workload threads[MAX_WORKLOADS] = {
    {"pipeline-tiny",     MALLOC, "pipeline live=256 min=8 max=128 ops=3M read=1", NULL},
    {"pipeline-kilo",     MALLOC, "pipeline live=256 min=256 max=8K ops=2M", NULL},
    {"pipeline-large",    MALLOC, "pipeline live=16 min=8K max=256K ops=200K read=1", NULL},
    {"inherit-s",         MALLOC, "inherit live=1K min=8 max=1K ops=8M", NULL},
    {"inherit-m",         MALLOC, "inherit live=50K min=8 max=1K ops=6M read=1", NULL},
    {"false-sharing",     MALLOC, "share-lines live=20K min=8 max=8 ops=8M", NULL},
};

static const struct workload miniatures[MAX_WORKLOADS] = {
    {"documents-s",       MALLOC, "documents live=500 min=4 max=200 ops=3M", NULL},
    {"documents-l",       MALLOC, "documents live=200K min=4 max=200 ops=2M", NULL},
    {"store-s",           MALLOC, "store live=500 min=16 max=4K ops=4M", NULL},
    {"store-l",           MALLOC, "store live=50K min=16 max=16K ops=1M", NULL},
    {"trade-s",           MALLOC, "trade live=256 min=16 max=1K ops=2M", NULL},
    {"trade-m",           MALLOC, "trade live=4K min=64 max=64K ops=256K", NULL},
};

static const struct workload floors[MAX_WORKLOADS] = {
    {"floor-churn",       MALLOC, "churn live=1K min=8 max=128 ops=24M", NULL},
    {"floor-batch",       MALLOC, "batch live=1K min=8 max=512 ops=24M", NULL},
    {"floor-growth",      MALLOC, "grow live=1 min=16 max=256 limit=1M ops=12M", NULL},
};

static const struct workload locking[MAX_WORKLOADS] = {
    {"locks-small",       MALLOC, "churn live=1K min=8 max=1K ops=8M threads=2", NULL},
    {"locks-batches",     MALLOC, "batch live=20K min=8 max=512 ops=4M threads=2", NULL},
    {"locks-large",       MALLOC, "churn live=100 min=8K max=512K ops=2M threads=2", NULL},
    {"locks-growth",      MALLOC, "grow live=64 min=32 max=512 limit=64K ops=4M threads=2", NULL},
    {"locks-pipeline",    MALLOC, "pipeline live=256 min=8 max=1K ops=3M", NULL},
    {"locks-zone-churn",  ZONE, "churn live=1K min=8 max=1K ops=8M threads=2", NULL},
    {"locks-zone-cycle",  ZONE, "cycle live=1000 min=8 max=256 ops=8M threads=2", NULL},
    {"locks-zone-shared", ZONE, "churn-shared live=1K min=8 max=512 ops=2M", NULL},
};

static const struct workload scaling[MAX_WORKLOADS] = {
    {"scale-small",       MALLOC, "churn live=1K min=8 max=1K ops=20M threads=2", "threads=1"},
    {"scale-batches",     MALLOC, "batch live=20K min=8 max=512 ops=12M threads=2", "threads=1"},
    {"scale-large",       MALLOC, "churn live=100 min=8K max=512K ops=3M threads=2", "threads=1"},
    {"scale-growth",      MALLOC, "grow live=64 min=32 max=512 limit=64K ops=4M threads=2", "threads=1"},
    {"scale-zone-churn",  ZONE, "churn live=1K min=8 max=1K ops=8M threads=2", "threads=1"},
    {"scale-zone-cycle",  ZONE, "cycle live=1000 min=8 max=256 ops=12M threads=2", "threads=1"},
};

static const struct workload flatness[MAX_WORKLOADS] = {
    {"flat-batches",      MALLOC, "batch live=5M min=8 max=128 ops=1", "live=512K"},
    {"flat-large",        MALLOC, "churn live=10K min=8K max=64K ops=2M", "live=1K"},
    {"flat-totals",       MALLOC, "totals live=4M min=8 max=1K ops=50K", "live=1K"},
    {"flat-threads",      MALLOC, "batch live=1K min=8 max=512 ops=2M threads=20", "ops=20M threads=2"},
    {"flat-zones",        MANY_ZONES, "cycle zones=64K live=10 min=8 max=256 ops=1", "zones=4K"},
    {"flat-handles",      MAC_HANDLE, "batch live=1M min=8 max=128 ops=1", "live=100K"},
    {"flat-recover",      MAC_QUERY, "recover-handle live=1M ops=10M", "live=1K"},
    {"flat-free-mem",     MAC_QUERY, "free-mem live=1M ops=10M", "live=1K"},
    {"flat-mem-error",    MAC_QUERY, "mem-error live=1M ops=40M", "live=1K"},
    {"flat-pointer-holes", FINITE_HEAP, "pointer-holes limit=1024M live=100K min=2000 max=600K ops=500K", "limit=16M live=1K"},
    {"flat-handle-holes", FINITE_HEAP, "handle-holes limit=1024M live=100K min=2000 max=600K ops=500K", "limit=16M live=1K"},
    {"flat-native-holes", FINITE_HEAP, "native-holes limit=1024M live=100K min=2000 max=600K ops=500K", "limit=16M live=1K"},
    {"flat-large-holes",  FINITE_HEAP, "pointer-holes limit=1024M live=800 min=560K max=600K ops=500K", "limit=16M live=8"},
    {"flat-handle-cache", FINITE_HEAP, "handle-cache limit=1024M min=16 max=40000 ops=200K", "limit=16M"},
    {"flat-refusal",      FINITE_HEAP, "refusal limit=1024M min=2000 max=20000 ops=200K", "limit=16M"},
    {"flat-max-block",    FINITE_HEAP, "max-block limit=1024M min=2000 max=20000 ops=200K", "limit=16M"},
    {"flat-handle-crowd", FINITE_HEAP, "handle-crowd limit=1024M live=256K min=16 max=40000 ops=20K", "limit=16M"},
    {"flat-cache-floor",  FINITE_HEAP, "cache-floor limit=1024M min=16 max=40000 ops=500K", "limit=16M"},
    {"flat-native-cache", FINITE_HEAP, "native-cache limit=1024M min=16 max=40000 ops=500K", "limit=16M"},
};

static const struct workload placement[MAX_WORKLOADS] = {
    {"walk-tiny",         MALLOC, "walk live=100K min=40 max=40 ops=40M", NULL},
    {"walk-kilo",         MALLOC, "walk live=256 min=2100 max=2100 ops=20M", NULL},
    {"walk-large",        MALLOC, "walk live=256 min=20000 max=20000 ops=20M", NULL},
};

#define LOCKSTEP(size) {"lockstep-" size, MALLOC, "lockstep live=32 min=" size " max=" size " ops=100M", "stride=64"}

static const struct workload lockstep[MAX_WORKLOADS] = {
    LOCKSTEP("8200"), LOCKSTEP("12K"), LOCKSTEP("16K"), LOCKSTEP("32K"), LOCKSTEP("40000"),
    LOCKSTEP("64K"), LOCKSTEP("1M"), LOCKSTEP("4M"),
};

#define PATTERN(name) {name, FOOTPRINT, name, NULL}

static const struct workload footprints[MAX_WORKLOADS] = {
    PATTERN("after-a-peak"), PATTERN("batches"), PATTERN("drifting-sizes"), PATTERN("cut-buffers"),
    PATTERN("thinned-pages"), PATTERN("thinned-buffers"), PATTERN("cut-by-steps"), PATTERN("after-scratch"),
    PATTERN("a-few-frees-each"),
    PATTERN("sleeping-threads"), PATTERN("scattered-frees"), PATTERN("coroutine-stacks"),
    PATTERN("sparse-table"), PATTERN("unused-buffers"), PATTERN("buffers-among-nodes"),
    PATTERN("doubled-buffers"), PATTERN("doubled-table"), PATTERN("buffers-in-step"), PATTERN("refills"),
    PATTERN("small-threads"),
};

static const struct workload programs[MAX_WORKLOADS] = {
    {"python",            WHOLE_PROGRAM, PYTHON "80", NULL},
    {"perl",              WHOLE_PROGRAM, PERL "80", NULL},
    {"gawk",              WHOLE_PROGRAM, GAWK "80", NULL},
    {"lua",               WHOLE_PROGRAM, LUA "80", NULL},
    {"sqlite",            WHOLE_PROGRAM, SQLITE("80"), NULL},
    {"python-threads",    WHOLE_PROGRAM, "/usr/bin/python3 \"$PROGRAMS\"/workers.py", NULL},
    {"cmake",             WHOLE_PROGRAM, "cmake -P \"$PROGRAMS\"/targets.cmake", NULL},
    {"clang",             WHOLE_PROGRAM, "clang++ -std=c++17 -O1 -S -o /dev/null " SOURCE("bench/workloads/containers.cc"), NULL},
    {"clang-format",      WHOLE_PROGRAM, "clang-format --style=GNU " SOURCE("vm/executor.c") " " SOURCE("vm/parser.c"), NULL},
    {"gdb",               WHOLE_PROGRAM, "gdb -nx -batch -readnow -ex 'info types ^span$' \"$BUILD\"/lib/check/.libs/liboctavo.so", NULL},
    {"git",               WHOLE_PROGRAM, "git -C \"$PROGRAMS\" log --shortstat --format= -C -n 60 8fd8f06", NULL},
    {"ruby",              WHOLE_PROGRAM, "ruby \"$PROGRAMS\"/outline.rb", NULL},
    {"jq",                WHOLE_PROGRAM, "jq -n -f \"$PROGRAMS\"/ledger.jq", NULL},
    {"node",              WHOLE_PROGRAM, "node " SOURCE("soak/workers.js"), NULL},
    {"groff",             WHOLE_PROGRAM, "troff -z -man -Tutf8 " SOURCE("../doc/octavo.3") " " SOURCE("../doc/octavo-vm.1"), NULL},
    {"cppcheck",          WHOLE_PROGRAM, "cppcheck -q --language=c " SOURCE("vm/executor.c") " " SOURCE("vm/parser.c"), NULL},
    {"bash",              WHOLE_PROGRAM, "bash -n " SOURCE("../build-aux/ltmain.sh"), NULL},
    {"python-start",      WHOLE_PROGRAM, "/usr/bin/python3 -c 'import argparse, json, logging'", NULL},
    {"perl-start",        WHOLE_PROGRAM, "perl -MPOSIX -MGetopt::Long -MFile::Temp -e 1", NULL},
};

static const struct workload traces[MAX_WORKLOADS] = {
    {"trace-python",      TRACE, PYTHON "10", NULL},
    {"trace-perl",        TRACE, PERL "30", NULL},
    {"trace-gawk",        TRACE, GAWK "20", NULL},
    {"trace-lua",         TRACE, LUA "30", NULL},
    {"trace-sqlite",      TRACE, SQLITE("30"), NULL},
};

static const struct workload startup[MAX_WORKLOADS] = {
    {"start-true",        WHOLE_PROGRAM, "true", NULL},
    {"start-ls",          WHOLE_PROGRAM, "ls \"$PROGRAMS\"", NULL},
    {"start-lua",         WHOLE_PROGRAM, "lua -e 'print(1)'", NULL},
    {"start-perl",        WHOLE_PROGRAM, "perl -e 'print 1'", NULL},
};

static const struct workload zones[MAX_WORKLOADS] = {
    {"zone-cycle-10",     ZONE, "cycle live=10 min=8 max=256 ops=500K", NULL},
    {"zone-cycle-1000",   ZONE, "cycle live=1000 min=8 max=256 ops=12M", NULL},
    {"zone-cycle-10000",  ZONE, "cycle live=10000 min=8 max=256 ops=8M", NULL},
    {"zone-cycle-100000", ZONE, "cycle live=100000 min=8 max=256 ops=12M", NULL},
    {"zone-cycle-once",   ZONE, "cycle live=100000 min=8 max=256 ops=1", NULL},
    {"zone-churn-s",      ZONE, "churn live=1K min=8 max=512 ops=12M", NULL},
    {"zone-churn-m",      ZONE, "churn live=100K min=8 max=512 ops=4M read=1", NULL},
    {"zone-churn-wide",   ZONE, "churn live=1K min=8 max=8K ops=6M", NULL},
    {"zone-refill-s",     ZONE, "refill-all live=1K min=8 max=256 ops=12M", NULL},
    {"zone-refill-m",     ZONE, "refill-all live=16K min=8 max=256 ops=6M", NULL},
    {"zone-refill-l",     ZONE, "refill-all live=512K min=8 max=256 ops=6M", NULL},
    {"zone-halves-m",     ZONE, "refill-half live=16K min=8 max=256 ops=8M", NULL},
    {"zone-halves-l",     ZONE, "refill-half live=1M min=8 max=256 ops=3M", NULL},
    {"zone-churn-threads", ZONE, "churn live=1K min=8 max=512 ops=8M threads=2", NULL},
    {"zone-churn-shared", ZONE, "churn-shared live=1K min=8 max=512 ops=3M", NULL},
    {"zone-fill-16",      ZONE, "cycle zones=16 live=1000 min=8 max=256 ops=8M", NULL},
    {"zone-fill-512",     ZONE, "cycle zones=512 live=200 min=8 max=256 ops=1M", NULL},
    {"zone-churn-16",     ZONE, "churn zones=16 live=200 min=8 max=256 ops=6M", NULL},
    {"zone-churn-512",    ZONE, "churn zones=512 live=200 min=8 max=256 ops=1M", NULL},
};

static const struct workload no_free_zones[MAX_WORKLOADS] = {
    {"no-free-10",        NO_FREE_ZONE, "cycle-no-free live=10 min=8 max=256 ops=12M", NULL},
    {"no-free-1000",      NO_FREE_ZONE, "cycle-no-free live=1000 min=8 max=256 ops=24M", NULL},
    {"no-free-100000",    NO_FREE_ZONE, "cycle-no-free live=100000 min=8 max=256 ops=6M", NULL},
};

static const struct workload pmr_pool[MAX_WORKLOADS] = {
    {"pool-cycle-10",     PMR, "pool-cycle live=10 min=8 max=256 ops=2M", NULL},
    {"pool-cycle-1000",   PMR, "pool-cycle live=1000 min=8 max=256 ops=8M", NULL},
    {"pool-churn-s",      PMR, "pool-churn live=1K min=8 max=512 ops=6M", NULL},
    {"pool-churn-m",      PMR, "pool-churn live=100K min=8 max=512 ops=3M", NULL},
    {"pool-maps",         PMR, "pool-build live=1000 min=8 max=100 ops=2M", NULL},
};

static const struct workload pmr_monotonic[MAX_WORKLOADS] = {
    {"monotonic-10",      PMR, "monotonic-cycle live=10 min=8 max=256 ops=40M", NULL},
    {"monotonic-1000",    PMR, "monotonic-cycle live=1000 min=8 max=256 ops=40M", NULL},
    {"monotonic-100000",  PMR, "monotonic-cycle live=100000 min=8 max=256 ops=16M", NULL},
    {"monotonic-maps-s",  PMR, "monotonic-build live=20 min=8 max=100 ops=4M", NULL},
    {"monotonic-maps-m",  PMR, "monotonic-build live=100K min=8 max=100 ops=3M", NULL},
};

static const struct workload mac[MAX_WORKLOADS] = {
    {"pointer-churn-s",   MAC_POINTER, "churn live=1K min=8 max=4K ops=6M", NULL},
    {"pointer-churn-m",   MAC_POINTER, "churn live=20K min=8 max=16K ops=2M read=1", NULL},
    {"pointer-batch",     MAC_POINTER, "batch live=5K min=8 max=1K ops=6M", NULL},
    {"handle-churn-s",    MAC_HANDLE, "churn live=1K min=8 max=4K ops=6M", NULL},
    {"handle-churn-m",    MAC_HANDLE, "churn live=20K min=8 max=16K ops=2M read=1", NULL},
    {"handle-batch",      MAC_HANDLE, "batch live=5K min=8 max=1K ops=6M", NULL},
    {"set-size-strings",  MAC_HANDLE, "grow live=1K min=1 max=16 limit=500 ops=8M", NULL},
    {"set-size-buffers",  MAC_HANDLE, "grow live=256 min=32 max=512 limit=64K ops=3M", NULL},
    {"append-strings",    MAC_HANDLE, "append live=1K min=1 max=16 limit=500 ops=6M", NULL},
    {"append-documents",  MAC_HANDLE, "append live=16 min=16 max=256 limit=1M ops=3M", NULL},
};

/* Against a hundredth of the resources, the same map with little data, and the bare read. */
static const struct workload toolbox[MAX_WORKLOADS] = {
    {"resource-by-id",    TOOLBOX, "by-id live=2700 ops=8M", "live=27"},
    {"resource-by-name",  TOOLBOX, "by-name live=2700 ops=4M", "live=27"},
    {"resource-by-index", TOOLBOX, "by-index live=2700 ops=8M", "live=27"},
    {"resource-open",     TOOLBOX, "open live=2700 max=6000 ops=1K", "max=16"},
    {"reload-256",        TOOLBOX, "reload live=1000 max=256 ops=256K", "read=1"},
    {"reload-4k",         TOOLBOX, "reload live=1000 max=4K ops=200K", "read=1"},
    {"reload-64k",        TOOLBOX, "reload live=200 max=64K ops=40K", "read=1"},
    {"reload-1m",         TOOLBOX, "reload live=12 max=1M ops=4K", "read=1"},
};

const struct group groups[MAX_GROUPS] = {
    {"alloc",      "Allocation-bound work",      "octavo", "retain," PEERS, allocation, RATIOS, 1},
    {"realloc",    "Growth by realloc",          "octavo", "retain,all-huge," PEERS, growth, RATIOS, 1},
    {"threads",    "Blocks that change threads", "octavo", PEERS, threads, RATIOS, 1},
    {"miniatures", "Programs in miniature",      "octavo", PEERS, miniatures, RATIOS, 1},
    {"programs",   "Real programs",              "octavo", PEERS, programs, RATIOS, 1},
    {"fine",       "Real programs, classes=fine", "fine", "octavo," PEERS, programs, RATIOS, 1},
    {"memory",     "Memory held",                "octavo", "small-pages," PEERS, footprints, HELD, 1},
    {"lockstep",   "Equal arrays, against staggered ones", "octavo", PEERS, lockstep, RELATIVE, 1},
    {"traces",     "Real programs' traces",      "octavo", PEERS, traces, RATIOS, 1},
    {"floor",      "No allocator at all",        "idle", "octavo," PEERS, floors, RATIOS, 1},
    {"rounding",   "What rounding costs",        "octavo", "unrounded,rounded", allocation, RATIOS, 1},
    {"placement",  "Walking over blocks",        "octavo", PEERS, placement, RATIOS, 1},
    {"startup",    "Small programs",             "octavo", PEERS, startup, FIGURES, 40},
    {"scaling",    "Two threads against one",    "octavo", PEERS, scaling, RELATIVE, 1},
    {"locks",      "Locks",                      "octavo", "", locking, LOCKS, 1},
    {"flat",       "A much greater load",        "octavo", "glibc", flatness, RELATIVE, 1},
    {"interfaces", "Preloaded, linked and oct_", "octavo", "linked,oct", allocation, RATIOS, 1},
    {"zones",      "Zones",                      "octavo", "nx,ns,darwin,mimalloc3", zones, RATIOS, 1},
    {"no-free",    "No-free zones",              "octavo", "nx,ns,obstack", no_free_zones, RATIOS, 1},
    {"pmr-pool",   "C++ pool resources",         "octavo", "std,std-on-octavo", pmr_pool, RATIOS, 1},
    {"pmr-monotonic", "C++ monotonic resources", "octavo", "std,std-on-octavo", pmr_monotonic, RATIOS, 1},
    {"mac",        "The Mac Memory Manager",     "octavo", "glibc", mac, RATIOS, 1},
    {"toolbox",    "The Resource Manager",       "octavo", "", toolbox, RELATIVE, 1},
    {"checking",   "Real programs, checked",     "check", "octavo,glibc", programs, RATIOS, 1},
    {"profiling",  "Real programs, profiled",    "profiled", "octavo,jemalloc,jemalloc-prof,heaptrack", programs, RATIOS, 1},
};
/* clang-format on */
