/* A command's words, and its help. */
#pragma once

#include "cli/commands.h"

/* Values are checked later, when they are read. With --help it sets `wants_help` and gives NULL. */
Options *arguments_read(const Command *command, char **words, gboolean *wants_help, GError **error);

/* An option's help, with its choices and its default. */
char *arguments_describe(const Option *option);

char *arguments_help(const Command *command);
