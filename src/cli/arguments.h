/* Reads a command's flags and arguments. */
#pragma once

#include "cli/commands.h"

/* Leaves the values for options_check. With --help it sets `wants_help` and returns NULL. */
Options *arguments_read(const Command *command, char **words, gboolean *wants_help, GError **error);
