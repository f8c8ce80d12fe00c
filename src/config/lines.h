/* Reads text line by line. Both functions write into the text. */
#pragma once

#include "config/tree.h"

/* A position in a file of NAME=VALUE lines with # comments. The caller sets the first three fields. */
typedef struct {
    char *rest;
    Location where;      /* of the line that was read last */
    gboolean has_groups; /* the format has [GROUP] lines */
    char *group;         /* NULL unless that line opens one */
    char *name;
    char *value; /* NULL where the line has no = */
} KeyValueLines;

/* Reads the next line that is not empty or a comment, and trims its parts. Returns FALSE at the end. */
gboolean lines_next_key_value(KeyValueLines *lines);

/* Returns the next line, joined with those that a backslash continues it on, and adds their count to `number`. */
char *lines_next_joined(char **text, guint *number);
