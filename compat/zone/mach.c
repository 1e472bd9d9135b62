/* Mach's page size, which is a variable. */
#include <mach/mach.h>
#include <octavo.h>

vm_size_t vm_page_size;

/* In a static link only the priority puts this before the program's constructors. */
__attribute__((constructor(101))) static void read_page_size(void)
{
    vm_page_size = oct_page_size();
}
