/* A Cisco IOS or IOS XE configuration, as `show running-config` prints it or as people paste it. Each command
 * is a section whose name is its line, with single spaces. Only those that open a known mode have children. */
#pragma once

#include "config/formats.h"

/* What follows these first words of a command, perhaps ""; NULL where it starts otherwise. */
const char *cisco_after(const Setting *command, const char *words);

/* The last command below `mode` that starts with these words, or NULL. */
const Setting *cisco_find(const Setting *mode, const char *words);

/* The plain text of "[TYPE] KEY". NULL where it is encrypted (type 6), damaged or left out of the file. */
char *cisco_decode_key(const char *text);
