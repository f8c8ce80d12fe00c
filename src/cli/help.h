/* Help and the manual page, from the tables of commands and options. */
#pragma once

#include "cli/commands.h"

char *help_overview(void);
char *help_for_command(const Command *command);

/* In man(7)'s roff. data/manual.1 has the text around the tables. */
char *help_manual(void);
