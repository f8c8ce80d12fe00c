/* Whole files and folders, with errors that name the path. */
#pragma once

#include <sys/stat.h>

#include "base/error.h"

/* A user's file; a pipe will do. More than `most_bytes` is refused. The bytes are followed by a NUL. */
GBytes *files_read(const char *path, gsize most_bytes, GError **error);

/* Replaces the file in one step, so that a failure leaves the old one. */
MUST_USE gboolean files_write(const char *folder, const char *name, const char *text, int mode, GError **error);

/* The same, with the mode and owner of `old`. A file that the user named is written through base/destination.h. */
MUST_USE gboolean files_replace(const char *path, const char *text, const struct stat *old, GError **error);

MUST_USE gboolean files_make_folder(const char *path, int mode, GError **error);
void files_remove_tree(const char *path);

/* Whether both exist and are one file. */
gboolean files_are_same(const char *a, const char *b);

/* A path from the folder that holds this program. */
char *files_beside_program(const char *name);
