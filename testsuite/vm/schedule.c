/* A call joins its thread's latest turn, unless its block is used in a later one or that turn is
 * closed. The calls are then sorted by turn. */
#include "schedule.h"

#include "threads.h"

/* Closing every turn after this many new bytes bounds the error in the live bytes. */
enum {
    MOST_BYTES_IN_FLUX = 256 * 1024
};

static unsigned turn_of_call[LONGEST_SCHEDULE], turn_of_thread[MOST_THREADS];
static unsigned start_of_turn[LONGEST_SCHEDULE + 2];

static bool concerns_one_block(const struct call *call)
{
    enum opcode opcode = call->opcode;
    return (opcode == OP_ALLOC || opcode == OP_ZERO || opcode == OP_ALIGN || opcode == OP_RESIZE ||
            opcode == OP_FREE) &&
           !call->block->zone;
}

/* Numbers the turns from 1, and leaves the length of each in the next one's start. */
static unsigned assign_turns(const struct call *calls, size_t count)
{
    unsigned turns = 0, closed = 0;
    size_t room = MOST_BYTES_IN_FLUX;
    for (size_t i = 0; i < count; i++) {
        const struct call *call = &calls[i];
        unsigned *turn = &turn_of_thread[call->thread];
        bool keeps_place = !concerns_one_block(call) || call->size > room;
        if (keeps_place || *turn <= closed || *turn < call->block->turn) {
            *turn = ++turns;
            start_of_turn[turns + 1] = 0;
        }
        if (keeps_place)
            closed = turns;
        else
            call->block->turn = *turn;
        room = keeps_place ? MOST_BYTES_IN_FLUX : room - call->size;
        turn_of_call[i] = *turn;
        start_of_turn[*turn + 1]++;
    }
    return turns;
}

void gather_turns(const struct call *calls, size_t count, struct call *gathered)
{
    unsigned turns = assign_turns(calls, count);
    start_of_turn[1] = 0;
    for (unsigned turn = 2; turn <= turns; turn++)
        start_of_turn[turn] += start_of_turn[turn - 1];
    for (size_t i = 0; i < count; i++) {
        gathered[start_of_turn[turn_of_call[i]]++] = calls[i];
        turn_of_thread[calls[i].thread] = 0;
        if (calls[i].block)
            calls[i].block->turn = 0;
    }
}
