/* A pointer that was read from poison or junk shows the pattern byte of its block, one of 16. The
 * block is then sought among those that the thread had at hand, so it is only the likeliest. */
#include "wild.h"

#include "os/os.h"
#include "slot.h"
#include "slot_queue.h"

#include <stdio.h>

#define STACK_WORDS   256
#define RECENT_BLOCKS 16 /* of each queue of freed blocks */
#define NULL_PAGES    (64 * KIB)

/* The pattern byte that `word` is made of, or 0. An offset may have changed its lower half. */
static uint8_t pattern_in(uintptr_t word)
{
    unsigned half = 4 * sizeof word;
    uint8_t byte = (uint8_t)(word >> half);

    return word >> half == (UINTPTR_MAX / 0xFF * byte) >> half &&
                   byte == pattern_byte((size_t)(byte - pattern_byte(0)) / 2)
               ? byte
               : 0;
}

static uint8_t pattern_of(const struct view *view)
{
    return view->padded ? pattern_byte(view->serial)
                        : (uint8_t)*slot_pattern(view->start, view->block.span->shift);
}

/* Whether `address` is in a block from which a pointer of that pattern could have been read. Any
 * freed block will do for pattern 0. */
SHARES_RED_ZONES static bool is_source(const void *address, uint8_t pattern, struct view *view)
{
    const uintptr_t poison = UINTPTR_MAX / 0xFF * pattern;

    if (!oct_view_lock_free(address, view) || view->state < STATE_FREED ||
        distance(view->start, address) >= view->size)
        return false;
    if (view->state == STATE_FREED)
        return (pattern == 0 || pattern == pattern_of(view)) && !(view->flags & PADDED_PAGED);
    if (pattern != pattern_of(view) || view->flags & PADDED_WATCHED)
        return false;
    for (size_t i = 0; i < min_size(view->size, 4 * KIB) / sizeof poison; i++)
        if (((const uintptr_t *)(const void *)view->start)[i] == poison)
            return true;
    return false;
}

static bool find_in_words(const uintptr_t *words, size_t count, uint8_t pattern, struct view *view)
{
    for (size_t i = 0; i < count && oct_os_is_readable(align_down(words + i, GRANULE)); i++)
        if (is_source((const void *)words[i], pattern, view))
            return true;
    return false;
}

static bool find_in_quarantine(uint8_t pattern, uint32_t depth, struct view *view)
{
    struct thread_quarantine *own = &oct_thread.cache->quarantine;
    size_t padded = load_relaxed(own->padded.count);

    for (uint32_t age = 1; age <= depth; age++) {
        for (struct slot_queue *queue = own->slots; queue < own->slots + LENGTH_OF(own->slots);
             queue++)
            if (age <= queue_length(queue) &&
                is_source(queue->ring[(queue->tail - age) & queue->mask].start, pattern, view))
                return true;
        if (age <= padded &&
            is_source(
                own->padded.ring[(own->padded.first + padded - age) & (own->padded.room - 1)] +
                    FRONT_RED_ZONE,
                pattern, view))
            return true;
    }
    return false;
}

static bool word_source(bool found, struct explanation *result)
{
    bool is_freed = found && result->source.state == STATE_FREED;

    if (!found)
        result->source.state = STATE_UNUSED;
    result->kind = !found ? "wild-pointer" : is_freed ? "use-after-free" : "uninitialized";
    snprintf(result->words, sizeof result->words, "a pointer that was read from %s",
             !found     ? "freed or new memory"
             : is_freed ? "freed memory, most likely this block"
                        : "new memory that was never written, most likely this block");
    return true;
}

/* The lower half may have been extended with zeros or with its sign. */
static bool explain_truncation(const void *address, struct explanation *result)
{
    uint64_t word = (uintptr_t)address, low = (uint32_t)word;
    struct view *view = &result->source;

    if (sizeof address < 8 || low < NULL_PAGES || low > UINT32_MAX - NULL_PAGES ||
        (word != low && word != (uint64_t)(int32_t)low))
        return false;
    for (uint64_t high = 1; high < (uint64_t)LEAF_COUNT >> (32 - LEAF_SHIFT); high++) {
        const void *whole = (const void *)(uintptr_t)(high << 32 | low);

        if (!has_table(whole) || !oct_view_lock_free(whole, view) || !view_holds(view, whole))
            continue;
        result->kind = "truncated-pointer";
        snprintf(
            result->words, sizeof result->words, "a %s that was truncated to 32 bits: %p was %p%s",
            view_family(view) == OCT_FAMILY_MASTERS ? "handle" : "pointer", address, whole,
            view_family(view) != OCT_FAMILY_MALLOC ? "; mac_low=1 keeps the Mac's zones below 2 GiB"
                                                   : "");
        return true;
    }
    return false;
}

/* In a loop that frees a list, the pointer comes from the block that was freed last. */
bool oct_wild_explain_argument(const void *address, struct explanation *result)
{
    uint8_t pattern = pattern_in((uintptr_t)address);
    struct view *source = &result->source;

    if (!pattern)
        return explain_truncation(address, result);
    return word_source(
        find_in_quarantine(pattern, 1, source) ||
            find_in_words(__builtin_frame_address(0), STACK_WORDS, pattern, source) ||
            find_in_quarantine(pattern, RECENT_BLOCKS, source),
        result);
}

/* x86-64 gives no address for a fault on poison, and arm64 only a part, so a register must tell. A
 * jump through a freed block leaves only that block's address in one. */
bool oct_wild_explain_fault(const struct fault *fault, struct explanation *result)
{
    const void *address = fault->address;
    const uintptr_t *registers = fault->registers, *stack = fault->stack;
    uint8_t pattern = pattern_in((uintptr_t)address);
    struct view *source = &result->source;

    if (!pattern && address && is_mappable(address))
        return explain_truncation(address, result);
    for (size_t i = 0; !pattern && i < fault->register_count; i++)
        pattern = pattern_in(registers[i]);
    if (!pattern)
        return address ? explain_truncation(address, result)
                       : find_in_words(registers, fault->register_count, 0, source) &&
                             word_source(true, result);
    return word_source(find_in_words(registers, fault->register_count, pattern, source) ||
                           find_in_words(stack, STACK_WORDS, pattern, source) ||
                           find_in_quarantine(pattern, RECENT_BLOCKS, source),
                       result);
}
