/* Study files: [global], and a section for each experiment, with the commands' long options as keys. */
#pragma once

#include "options/options.h"

enum { STUDY_MOST_BYTES = 1 << 20 };

/* What pqtoll run alone takes. */
extern const Option study_options[];

/* An expanded table of those and of every scenario's options. */
const Option *study_all_options(void);

/* Reads a file, or a shipped study by its name. What [global] says of the whole run goes into `flags`. Returns an array
 * of Options, each with the flags on top of its section on top of [global]. */
GPtrArray *study_read(const char *name, Options *flags, GError **error);

/* The shipped studies' names, in an array that ends with NULL. */
GStrv study_list_shipped(void);
