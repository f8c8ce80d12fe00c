/* Names as people type them: letter case, "-", "_" and spaces do not count. */
#pragma once

#include "base/error.h"

gboolean names_equal(const char *a, const char *b);

/* Whether a list of words, separated by spaces, has this one in any letter case. */
gboolean names_list_has(const char *list, const char *word);

/* Whether it has only letters, digits and . _ + -, and so needs no quoting in any configuration file. */
gboolean names_are_plain(const char *name);

/* Levenshtein's distance. */
gsize names_count_edits(const char *typed, const char *known);

/* The entry of a NULL-terminated list that is fewest edits away. */
const char *names_nearest(const char *typed, const char *const *known);

/* Whether `known` is worth suggesting: what was typed starts it, or is at most about a third wrong. */
gboolean names_are_near(const char *typed, const char *known);

/* " Did you mean NAME?", interned; empty where no entry is near. */
const char *names_suggest(const char *typed, const char *const *known);

/* The entry that was meant, or NULL and an error that suggests a near one. `what` is as "signature". */
const char *names_choose(const char *typed, const char *const *known, const char *what, GError **error);

/* The same among an array of structures whose first member is the name. Gives the structure. */
gconstpointer names_choose_row(const char *typed, gconstpointer rows, gsize count, gsize row_size, const char *what,
                               GError **error);
