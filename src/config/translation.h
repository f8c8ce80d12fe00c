/* For formats that another program's configuration is generated from. They build that program's tree, with the
 * locations of their own file, and describe that. */
#pragma once

#include "config/formats.h"

typedef struct {
    const char *from;
    const char *to;
} Rename;

/* Sets `name` in `target`, at the location of the setting `origin` of `source`. NULL for the value sets nothing. */
void translation_set(Setting *target, const char *name, const char *value, const Setting *source, const char *origin);

/* Copies the settings that are not empty. The list ends with an empty entry. */
void translation_copy(Setting *target, const Setting *source, const Rename *renames);

/* Describes a section with the names of hostapd.conf. Where its location has another format, it runs on another device,
 * to which this machine's OpenSSL configuration does not apply. */
void hostapd_describe_bss(ConfigFacts *facts, Setting *bss);
