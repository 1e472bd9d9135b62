/* As much of Mach as programs need to size their zones. */
#ifndef OCTAVO_MACH_H
#define OCTAVO_MACH_H

#include <mach/mach_types.h>

#ifndef TRUE
#define TRUE 1
#endif
#ifndef FALSE
#define FALSE 0
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Set before the program's constructors run. */
#ifdef _MSC_VER /* which takes no variable from a DLL unless it is told that there is one */
vm_size_t NSPageSize(void);
#define vm_page_size NSPageSize()
#else
extern vm_size_t vm_page_size;
#endif

#ifdef __cplusplus
}
#endif

#define trunc_page(address) ((vm_offset_t)(address) & ~(vm_page_size - 1))
#define round_page(address) trunc_page((vm_offset_t)(address) + (vm_page_size - 1))

/* There is one task: this process. */
#define mach_task_self() ((task_t)1)
#define task_self()      mach_task_self()

#endif
