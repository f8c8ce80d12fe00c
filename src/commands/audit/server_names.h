/* Whether a client's check of its server's name keeps strangers out. */
#pragma once

#include <glib.h>

typedef enum {
    MATCH_EXACT,
    MATCH_SUFFIX,    /* the name, and any below it */
    MATCH_WILDCARD,  /* a * stands for a label, or for a part of one */
    MATCH_REGEX,     /* as in Windows: a name with a * is a regular expression */
    MATCH_SUBSTRING, /* anywhere in the subject */
} NameMatch;

/* `names` are separated by semicolons, and any of them will do. Gives an interned sentence where one admits names that
 * anybody can register, else NULL. */
const char *server_names_find_flaw(NameMatch match, const char *names);
