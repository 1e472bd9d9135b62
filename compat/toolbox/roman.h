/* MacRoman: case, accents, and file names as the host spells them. */
#ifndef OCTT_ROMAN_H
#define OCTT_ROMAN_H

#include "toolbox.h"

enum {
    MAX_NAME = 63,
    HOST_NAME_SIZE = 3 * MAX_NAME + 1
};

/* The upper case, as EqualString and resource names know it: some accented letters have none. */
uint8_t octt_upper(uint8_t character);

/* The letter without its accent. */
uint8_t octt_base_letter(uint8_t character);

/* The name in UTF-8, with ':' for '/'. Returns false for one that cannot be a single host name. */
bool octt_host_name(ConstStringPtr name, char host[HOST_NAME_SIZE]);

/* The way back, from composed or decomposed accents. A name that is too long or is not MacRoman
 * keeps what it can, and ends in '#' and a hash of the whole. */
void octt_mac_name(const char *host, size_t length, Str63 name);

/* Compares file names, ignoring the case of every letter. */
bool octt_is_same_name(ConstStringPtr a, ConstStringPtr b);

#endif
