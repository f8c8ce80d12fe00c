/* Reads a command's flags and arguments, and writes its help. */
#pragma once

#include "cli/commands.h"

/* Leaves the values for options_check. With --help it sets `wants_help` and returns NULL. */
Options *arguments_read(const Command *command, char **words, gboolean *wants_help, GError **error);

/* An option's help, with its choices and its default. */
char *arguments_describe(const Option *option);

char *arguments_help(const Command *command);
