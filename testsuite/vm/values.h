/* Works out a script's values and names, from its variables and its seeded dice. */
#ifndef VALUES_H
#define VALUES_H

#include "heap.h"

void values_seed(uint64_t seed);
void values_set(int variable, uint64_t value);

uint64_t value_of(const struct value *value);

/* A size that this machine cannot express is one that no allocator can give. */
size_t size_of_value(const struct value *value);

/* Sets the name and the hash of `key`. */
void key_of(const struct reference *reference, struct named *key);

#endif
