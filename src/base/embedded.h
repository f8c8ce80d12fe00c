/* The files under data/, compiled in. Asking for a file or a variable that does not exist is a bug, and aborts. */
#pragma once

#include <glib.h>

typedef struct {
    const char *name; /* from the project's root, as "data/links.csv" */
    const char *text;
} EmbeddedFile;

/* Ends with an empty row. */
extern const EmbeddedFile embedded_files[];

const char *embedded_text(const char *name);

/* Returns the file with each {{variable}} replaced, leaving out the lines that have a NULL variable. The caller has
 * checked or escaped the values. Debian's Mustache libraries are not for C, and template-glib would load GObject and
 * its introspection for these few lines. */
char *embedded_expand(const char *name, GHashTable *variables);
