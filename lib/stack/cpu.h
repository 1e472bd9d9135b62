/* What the stack walker knows of each processor. On one that is not listed it still follows every
 * frame that is described from the stack pointer. */
#ifndef OCT_STACK_CPU_H
#define OCT_STACK_CPU_H

#include "base/base.h"

#include <ucontext.h>

/* The state of a frame while it calls. `link` is the link register, known only at a signal. */
struct registers {
    uintptr_t pc, sp, fp, link;
};

#define REGISTERS(pc, sp, fp, link)                                                                \
    ((struct registers){(uintptr_t)(pc), (uintptr_t)(sp), (uintptr_t)(fp), (uintptr_t)(link)})

/* FP_COLUMN is the frame pointer's DWARF number, and SAVED_FP finds the caller's from
 * __builtin_frame_address(0). INTERRUPTED reads an mcontext_t. */
#if defined __x86_64__
#define SP_COLUMN      7
#define FP_COLUMN      6
#define CALLS_PUSH     true
#define INTERRUPTED(m) REGISTERS((m).gregs[REG_RIP], (m).gregs[REG_RSP], (m).gregs[REG_RBP], 0)
#elif defined __i386__
#define SP_COLUMN      4
#define FP_COLUMN      5
#define CALLS_PUSH     true
#define INTERRUPTED(m) REGISTERS((m).gregs[REG_EIP], (m).gregs[REG_ESP], (m).gregs[REG_EBP], 0)
#elif defined __m68k__
#define SP_COLUMN      15
#define FP_COLUMN      14
#define CALLS_PUSH     true
#define INTERRUPTED(m) REGISTERS((m).gregs[R_PC], (m).gregs[R_SP], (m).gregs[R_A6], 0)
#elif defined __aarch64__
#define SP_COLUMN      31
#define FP_COLUMN      29
#define CODE_MASK      (((uintptr_t)1 << 48) - 1) /* the rest is for pointer authentication */
#define INTERRUPTED(m) REGISTERS((m).pc, (m).sp, (m).regs[29], (m).regs[30])
#elif defined __riscv
#define SP_COLUMN       2
#define FP_COLUMN       8
#define SAVED_FP(frame) (((const uintptr_t *)(frame))[-2])
#define INTERRUPTED(m)  REGISTERS((m).__gregs[0], (m).__gregs[2], (m).__gregs[8], (m).__gregs[1])
#elif defined __powerpc__
#define SP_COLUMN       1
#define FP_COLUMN       31
#define SAVED_FP(frame) 0
#if defined __powerpc64__
#define INTERRUPTED(m) REGISTERS((m).gp_regs[32], (m).gp_regs[1], (m).gp_regs[31], (m).gp_regs[36])
#elif defined __GLIBC__
#define INTERRUPTED(m)                                                                             \
    REGISTERS((m).uc_regs->gregs[32], (m).uc_regs->gregs[1], (m).uc_regs->gregs[31],               \
              (m).uc_regs->gregs[36])
#endif
#elif defined __s390x__
#define SP_COLUMN       15
#define FP_COLUMN       11
#define CFA_ABOVE_SP    160
#define SAVED_FP(frame) 0
#define INTERRUPTED(m)  REGISTERS((m).psw.addr, (m).gregs[15], (m).gregs[11], (m).gregs[14])
#else
#define SP_COLUMN       ((uintptr_t)__builtin_dwarf_sp_column())
#define FP_COLUMN       UINTPTR_MAX
#define SAVED_FP(frame) 0
#endif

#ifndef CALLS_PUSH
#define CALLS_PUSH false /* whether the return address is always the word below the CFA */
#endif
#ifndef CFA_ABOVE_SP
#define CFA_ABOVE_SP 0
#endif
#ifndef CODE_MASK
#define CODE_MASK UINTPTR_MAX
#endif
#ifndef SAVED_FP
#define SAVED_FP(frame) (*(const uintptr_t *)(frame))
#endif
#ifndef INTERRUPTED
#define INTERRUPTED(m) REGISTERS(0 * sizeof(m), 0, 0, 0)
#endif

/* The pc, sp and fp of the function that called this one, as three arguments. */
#define CALLERS_REGISTERS                                                                          \
    (uintptr_t) __builtin_return_address(0), (uintptr_t)__builtin_dwarf_cfa() - CFA_ABOVE_SP,      \
        SAVED_FP(__builtin_frame_address(0))

#endif
