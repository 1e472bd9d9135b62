/* Seccomp filters for a test's own process. The kernel's headers are missing beside musl. */
#ifndef FILTER_H
#define FILTER_H

#include "test.h"

#include <sys/prctl.h>

struct filter_step {
    uint16_t code;
    uint8_t skip_if_true, skip_if_false;
    uint32_t operand;
};

#define FILTER_LOAD        0x20
#define FILTER_IF_EQUAL    0x15
#define FILTER_IF_AT_LEAST 0x35
#define FILTER_RETURN      0x06

/* What to load: the call's number, and the 64 bits of the address that it was made from. */
#define FILTER_NUMBER  0
#define FILTER_ADDRESS 8

/* What to return. */
#define FILTER_KILL  0x80000000U
#define FILTER_TRAP  0x00030000U
#define FILTER_ERROR 0x00050000U /* plus the value for errno */
#define FILTER_ALLOW 0x7fff0000U

/* Applies to this thread and those that it starts. Fails under an emulator. */
static inline bool filter_install(const struct filter_step *steps, size_t count)
{
    const unsigned long filter_mode = 2;
    struct {
        unsigned short count;
        const struct filter_step *steps;
    } program = {(unsigned short)count, steps};

    return !test_is_emulated() && prctl(PR_SET_NO_NEW_PRIVS, 1UL, 0UL, 0UL, 0UL) == 0 &&
           prctl(PR_SET_SECCOMP, filter_mode, &program) == 0;
}

#endif
