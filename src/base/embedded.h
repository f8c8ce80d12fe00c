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

/* The file with each {{variable}} replaced. Values go in as they are, so the caller has checked or escaped them.
 * A line is left out where one of its variables is NULL. */
char *embedded_expand(const char *name, GHashTable *variables);
