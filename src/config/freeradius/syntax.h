/* FreeRADIUS's configuration language, as 3.2 reads it (src/main/conffile.c): sections, $INCLUDE, $template and
 * ${references}. Policies in unlang are read only far enough to find where they end, and which modules they call. A
 * section that a malformed included file left open is `unresolved`. */
#pragma once

#include "config/formats.h"

/* A section's subsection, or its template's; NULL where there is none. */
Setting *freeradius_section(const Setting *section, const char *name);

/* A section's setting, or its template's, with references expanded; NULL where there is none. It is `unresolved` where
 * it needs an environment variable, a command or a file that is not there. */
const Setting *freeradius_find(const Setting *section, const char *name);

/* Its value: NULL where it is not set, and "" where it cannot be resolved. */
const char *freeradius_text(const Setting *section, const char *name);
gboolean freeradius_is_unresolved(const Setting *section, const char *name);

/* Whether its value is one of some words, separated by spaces. */
gboolean freeradius_is(const Setting *section, const char *name, const char *words);
#define FREERADIUS_YES "yes true on 1"

/* Where the folder is a copy, a path below its raddbdir means the copy's file, if it has one. Interned. */
const char *freeradius_locate(const ConfigFiles *files, const Setting *section, const char *path);
