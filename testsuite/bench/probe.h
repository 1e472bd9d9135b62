/* The probe writes "KIBIBYTES LIBRARY" to this file descriptor. */
#ifndef BENCH_PROBE_H
#define BENCH_PROBE_H

enum {
    PROBE_DESCRIPTOR = 9
};

#endif
