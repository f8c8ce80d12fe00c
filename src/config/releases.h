/* Which releases of a program may read a file: those that the user named, the one installed where the file is this
 * machine's own, or else all that pqtoll knows. The programs are the role "config" of data/implementations.csv. */
#pragma once

#include "config/facts.h"

typedef enum { SUPPORT_NONE = 1, SUPPORT_ALL = 2, SUPPORT_SOME = SUPPORT_NONE | SUPPORT_ALL } Support;

Releases *releases_new(void);
void releases_free(Releases *releases);

/* Each adds to the releases that will read the files: a program's as "freeradius-3.2.1", or a library's. */
MUST_USE gboolean releases_name_program(Releases *releases, const char *typed, GError **error);
MUST_USE gboolean releases_name_library(Releases *releases, const char *name, const char *version, GError **error);

/* Returns an array of Implementation: the releases of the program `name` that may read the file at `where`. */
GArray *releases_list(ConfigFacts *facts, Location where, const char *name);

/* Returns which of those have the feature. */
Support releases_have(ConfigFacts *facts, Location where, Feature feature);

/* Returns the first release with the feature on each branch, as "3.0.27 or 3.2.5"; "" if it was always there. */
const char *releases_since(const ConfigFacts *facts, Feature feature);

/* Returns the value of a fact in the program's latest release, or "". */
const char *releases_value(const ConfigFacts *facts, const char *program, const char *fact);

/* Returns a sentence that limits a statement to the releases without the feature. */
const char *releases_say_without(ConfigFacts *facts, Location where, Feature feature);
