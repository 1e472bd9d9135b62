/* The Mach types that the zone interfaces mention. */
#ifndef OCTAVO_MACH_TYPES_H
#define OCTAVO_MACH_TYPES_H

#include <stddef.h>

typedef size_t vm_size_t;
typedef size_t vm_offset_t;
typedef size_t vm_address_t;
typedef int boolean_t;
typedef int kern_return_t;
typedef unsigned task_t;

#define KERN_SUCCESS           0
#define KERN_INVALID_ARGUMENT  4
#define KERN_FAILURE           5
#define KERN_RESOURCE_SHORTAGE 6

#endif
