/* Where Darwin declares vm_page_size. */
#include <mach/mach.h>
