/* What test.c needs of the system. Each directory here supplies it for one. */
#ifndef SYSTEM_H
#define SYSTEM_H

#include "test.h"

/* A system without fork starts the program again, with the case's number in this variable. */
#define CASE_NUMBER_VARIABLE "TEST_CASE_NUMBER"

enum {
    SECONDS_PER_CASE = 120
};

struct ending {
    long status; /* the exit status, or minus the number of a signal */
    bool aborted;
};

/* Runs a case in a new process, whose standard error goes to the file `errors`. */
struct ending system_run_case(void (*function)(void), unsigned number, int errors);

/* Opens an empty file, which does not outlast the process. */
int system_scratch_file(void);

size_t system_resident_bytes(void);

#endif
