/* Reading call frame information from a loaded module's .eh_frame. */
#ifndef OCT_STACK_CFI_H
#define OCT_STACK_CFI_H

#include "base/base.h"

enum base {
    BASE_UNCHANGED, /* the register still holds the caller's value */
    BASE_UNKNOWN,
    BASE_CFA, /* the canonical frame address: the caller's stack pointer at the call */
    BASE_SP,
    BASE_FP
};

/* base + offset. */
struct location {
    int32_t offset;
    uint8_t base;
    bool indirect; /* for the CFA alone, which is then the word found there */
};

/* How to find the caller's registers from one instruction. */
struct unwind_row {
    struct location cfa, saved_fp, return_address;
    bool is_signal; /* the "caller" was interrupted, and may be on another stack */
};

/* `index` is the module's .eh_frame_hdr. Returns false if nothing describes the instruction. */
bool oct_cfi_find(const uint8_t *index, uintptr_t instruction, struct unwind_row *row);

#endif
