/* BlockMove and BlockZero. */
#include "move.h"

void octm_move_quietly(volatile char *target, const volatile char *source, size_t count)
{
    bool forward = (uintptr_t)target < (uintptr_t)source;
    for (size_t i = 0; i < count; i++)
        target[forward ? i : count - 1 - i] = source[forward ? i : count - 1 - i];
}

static NOINLINE void move_checked(const void *source, void *target, size_t count,
                                  const void *caller)
{
    enter(caller);
    bool overreads = !is_in_range(source, count, false, "BlockMove");
    bool harmless = is_in_range(target, count, true, "BlockMove");
    unlock();
    if (harmless)
        move(target, source, count, overreads);
}

static NOINLINE void report_null(const void *caller)
{
    enter(caller);
    report(OCT_ERROR_USE_AFTER_FREE, NULL, "a copying call was given NULL: is a handle empty?");
    unlock();
}

void BlockMove(const void *source, void *target, Size count)
{
    if (count <= 0)
        return;
    if (UNLIKELY(!source || !target))
        report_null(CALLER);
    else if (UNLIKELY(octm_checking))
        move_checked(source, target, (size_t)count, CALLER);
    else
        memmove(target, source, (size_t)count);
}
ALIAS(BlockMoveData, BlockMove);
ALIAS(BlockMoveUncached, BlockMove);
ALIAS(BlockMoveDataUncached, BlockMove);

void BlockZero(void *target, Size count)
{
    bool harmless = count > 0 && target;
    if (count > 0 && !target)
        report_null(CALLER);
    if (harmless && UNLIKELY(octm_checking)) {
        enter(CALLER);
        harmless = is_in_range(target, (size_t)count, true, "BlockZero");
        unlock();
    }
    if (harmless)
        memset(target, 0, (size_t)count);
}
ALIAS(BlockZeroUncached, BlockZero);
