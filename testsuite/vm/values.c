/* See values.h. */
#include "values.h"

#include "dice.h"
#include "executor.h"

#include <inttypes.h>

static uint64_t dice;
static uint64_t variables[VARIABLE_COUNT];
static bool is_set[VARIABLE_COUNT];

void values_seed(uint64_t seed)
{
    dice = seed;
}

void values_set(int variable, uint64_t value)
{
    variables[variable] = value;
    is_set[variable] = true;
}

static uint64_t value_of_variable(const struct value *value)
{
    int letter = 'a' + (int)value->variable;
    uint64_t result = variables[value->variable];
    if (!is_set[value->variable])
        MISTAKE("the variable %c has no value; give it one with let or repeat", letter);
    if (__builtin_add_overflow(result, value->low, &result) ||
        __builtin_sub_overflow(result, value->high, &result))
        MISTAKE("%c is %" PRIu64 ", so this value is below 0 or too large", letter,
                variables[value->variable]);
    return result;
}

uint64_t value_of(const struct value *value)
{
    if (value->kind <= VALUE_FIXED)
        return value->low;
    if (value->kind == VALUE_VARIABLE)
        return value_of_variable(value);
    return (value->kind == VALUE_EVEN ? roll_evenly : roll_by_magnitude)(&dice, value->low,
                                                                         value->high);
}

size_t size_of_value(const struct value *value)
{
    uint64_t size = value_of(value);
    return size < SIZE_MAX ? (size_t)size : SIZE_MAX;
}

void key_of(const struct reference *reference, struct named *key)
{
    uint32_t indices[MOST_INDICES] = {0};
    for (unsigned i = 0; i < reference->index_count; i++) {
        uint64_t index = value_of(&reference->indices[i]);
        if (index >= UINT32_MAX)
            MISTAKE("the index %" PRIu64 " is not below %" PRIu32, index, UINT32_MAX);
        indices[i] = (uint32_t)index + 1;
    }
    memcpy(key->name.word, reference->word.text, sizeof key->name.word);
    memcpy(key->name.indices, indices, sizeof indices);
    key->entry.hash = name_hash(reference->word.sum, indices[0], indices[1]);
}
