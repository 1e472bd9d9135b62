/* NeXTSTEP's malloc_debug and malloc_error. Until a program calls one of them, errors are
 * Octavo's to report. */
#include "debug.h"

#include "host.h"
#include "table.h"

#include <errno.h>
#include <objc/zone.h>
#include <octavo.h>
#include <stdlib.h>

enum level {
    DELAY_FREE = 1,
    ZERO_FREED = 2,
    REPORT_DOUBLE_FREE = 4,
    CHECK_BEFORE = 8,
    CHECK_AFTER = 16
};

enum code {
    NO_MEMORY,
    CANNOT_DEALLOCATE,
    CANNOT_COPY,
    ALREADY_FREE,
    HEAP_DAMAGED,
    NOT_IN_HEAP,
    BAD_ZONE,
    CODE_COUNT
};

typedef void code_handler(int code);

static void default_handler(int code)
{
    static const char *const meanings[CODE_COUNT] = {
        [NO_MEMORY] = "cannot allocate virtual memory",
        [CANNOT_DEALLOCATE] = "cannot deallocate virtual memory",
        [CANNOT_COPY] = "cannot copy virtual memory",
        [ALREADY_FREE] = "double-free: the block is already free",
        [HEAP_DAMAGED] = "corrupt: the heap is damaged",
        [NOT_IN_HEAP] = "invalid-free: the pointer is not in the heap",
        [BAD_ZONE] = "mismatch: bad zone",
    };
    const char *meaning = code >= 0 && code < CODE_COUNT ? meanings[code] : "unknown error";
    fprintf(stderr, "octavo: %s (malloc error %d)\n", meaning, code);
    if (code != NO_MEMORY && code != ALREADY_FREE)
        abort();
    errno = ENOMEM;
}

atomic_int oct_debug_watching;

static atomic_int level = DELAY_FREE;
static atomic_int level_was_chosen;
static code_handler *_Atomic handler = default_handler;
static oct_error_handler *_Atomic earlier_native_handler;

/* Returns false if the program has no handler of its own. */
static bool tell_program(enum code code)
{
    code_handler *current = handler;
    if (current == default_handler)
        return false;
    current((int)code);
    return true;
}

static enum code code_for(enum oct_error error, const void *address)
{
    switch (error) {
    case OCT_ERROR_DOUBLE_FREE:
        return ALREADY_FREE;
    case OCT_ERROR_INVALID_FREE:
    case OCT_ERROR_MISMATCH:
        return NOT_IN_HEAP;
    case OCT_ERROR_USE_AFTER_FREE:
        /* The address is that of a freed block, or of a zone that has ended. */
        return oct_zone_of(address) ? HEAP_DAMAGED : BAD_ZONE;
    default:
        return HEAP_DAMAGED;
    }
}

static int on_native_error(enum oct_error error, const void *address)
{
    if (error == OCT_ERROR_DOUBLE_FREE && level_was_chosen) {
        if (level & REPORT_DOUBLE_FREE)
            handler(ALREADY_FREE);
        return 1;
    }
    if (error != OCT_ERROR_LEAK && tell_program(code_for(error, address)))
        return 1;
    oct_error_handler *earlier = earlier_native_handler;
    return earlier && earlier(error, address);
}

static void hear_native_errors(void)
{
    earlier_native_handler = oct_set_error_handler(on_native_error);
}

static void apply_settings(void)
{
    static host_once once = HOST_ONCE;
    oct_host_once(&once, hear_native_errors);
    oct_debug_watching =
        (level & (ZERO_FREED | CHECK_BEFORE | CHECK_AFTER)) || handler != default_handler;
    oct_set_table_detour(debug_is_watching() ? &oct_watched_calls : NULL);
}

int malloc_debug(int new_level)
{
    int old_level = atomic_exchange(&level, new_level);
    level_was_chosen = true;
    apply_settings();
    return old_level;
}

code_handler *malloc_error(code_handler *new_handler)
{
    code_handler *old_handler =
        atomic_exchange(&handler, new_handler ? new_handler : default_handler);
    apply_settings();
    return old_handler;
}

static void check_if(enum level bit)
{
    if ((level & (int)bit) && oct_check_heap() != 0 && !tell_program(HEAP_DAMAGED))
        oct_report_error(OCT_ERROR_CORRUPT, NULL, "malloc_debug found the heap damaged");
}

void oct_debug_enter(void)
{
    check_if(CHECK_BEFORE);
}

void oct_debug_leave(void)
{
    check_if(CHECK_AFTER);
}

void *oct_debug_allocated(void *block)
{
    int cause = errno;
    if (!block && cause == ENOMEM)
        tell_program(NO_MEMORY);
    oct_debug_leave();
    errno = cause;
    return block;
}

bool oct_debug_zeroes(void)
{
    return level & ZERO_FREED;
}

void oct_debug_bad_zone(const void *zone, const char *message)
{
    if (!tell_program(BAD_ZONE))
        oct_report_error(OCT_ERROR_MISMATCH, zone, message);
}
