/* Compares names as people type them: letter case, "-", "_" and spaces are ignored. GLib has no edit distance. */
#pragma once

#include "base/error.h"

gboolean names_equal(const char *a, const char *b);

/* True if `list`, whose words are separated by spaces, has `word` in any letter case. */
gboolean names_list_has(const char *list, const char *word);

/* True if two such lists share a word. `list` may be NULL. */
gboolean names_list_has_any(const char *list, const char *wanted);

/* True if `name` has only letters, digits and . _ + -, and so needs no quoting in any configuration file. */
gboolean names_are_plain(const char *name);

/* Returns the Levenshtein distance. */
gsize names_count_edits(const char *typed, const char *known);

/* Returns the entry of the NULL-terminated list `known` that is fewest edits from `typed`. */
const char *names_nearest(const char *typed, const char *const *known);

/* True if `known` is worth suggesting: it starts with `typed`, or differs from it by at most about a third. */
gboolean names_are_near(const char *typed, const char *known);

/* Returns " Did you mean NAME?", interned, or "" if no entry is near. */
const char *names_suggest(const char *typed, const char *const *known);

/* Returns the entry equal to `typed`, or NULL and an error that suggests a near one. `what` is a noun for that error,
 * such as "signature". */
const char *names_choose(const char *typed, const char *const *known, const char *what, GError **error);

/* The same for an array of structures whose first member is the name. Returns the structure. */
gconstpointer names_choose_row(const char *typed, gconstpointer rows, gsize count, gsize row_size, const char *what,
                               GError **error);
